import pytest
from django.template import Context, Template
from django.utils import translation

from recommender_app.engine.strategies import BUILT_IN
from recommender_app.models.comparisons import NO_BOX
from recommender_app.store.strategy_words import strategy_words


@pytest.mark.parametrize("strategy", [*BUILT_IN, NO_BOX])
def test_each_strategy_has_words_of_its_own_in_both_languages(strategy):
    english = strategy_words(strategy)
    with translation.override("nl"):
        dutch = strategy_words(strategy)
    assert len({strategy, *english, *dutch, strategy_words("shop.Own").explanation}) == 6


def test_a_variant_keeps_its_options():
    words = strategy_words("exploratory:selection=greedy,epsilon=0.5")
    assert words.name == "Varied tips (selection=greedy, epsilon=0.5)"
    assert words.explanation.startswith(strategy_words("exploratory").explanation)


def test_a_sites_own_strategy_goes_by_its_class():
    assert strategy_words("shop.tips.InStock:margin=0.5").name == "InStock (margin=0.5)"


def test_the_filters_keep_options_text():
    template = Template("{% load recommender_admin %}{{ s|strategy_name }}: {{ s|strategy_explanation }}")
    assert template.render(Context({"s": "popular:<b>"})).startswith("Most read (&lt;b&gt;): Offers the")
