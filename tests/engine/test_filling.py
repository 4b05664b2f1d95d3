"""Every strategy fills a box that has filters, shares its page with other boxes, or is on no page."""

import random
from functools import cache

import numpy as np
import pytest

from recommender_app.engine.strategies import BUILT_IN, Own, Pick, Trail, choose
from recommender_app.store.strategies import strategy_named
from tests.engine.models import OWN, all_finished, model_of, rules_of
from tests.engine.test_strategies import random_site

filling = pytest.mark.parametrize("name", [*(name for name in BUILT_IN if name != "manual"), *OWN])
SIZE, TOPICS = 600, 5


@cache
def wide_site():
    """Each page has far more neighbours on its topic than any list of candidates holds."""
    texts = [
        f"t{page % TOPICS} " * 3 + f"b{page // 100} {page}x " + "more" * (page > 500) for page in range(SIZE)
    ]
    return all_finished(model_of(SIZE, [[0, 5, 10, 15]] * 9 + [[591]] * 20, texts=texts))


def only(model, pages, **rules):
    return rules_of(model, **rules).filtered(np.isin(np.arange(len(model.pages)), pages))


def box(name, model, trail, rules, count=3):
    return [pick.page for pick in choose(strategy_named(name), model, Trail(trail), rules, count)]


@filling
@pytest.mark.parametrize("seed", range(4))
def test_box_is_as_full_as_the_matching_pages_allow(name, seed):
    model, links, groups, sessions = random_site(seed)
    dice, pages = random.Random(seed), range(len(groups))
    for trail in sessions[:40]:
        matching, left_out = dice.sample(pages, dice.randrange(len(pages))), dice.sample(pages, 2)
        rules = only(
            model,
            matching,
            pushes=dict.fromkeys(dice.sample(pages, 2), 9),
            pins=[(dice.choice(pages), np.ones(len(pages), bool))],
            related={trail[-1]: dice.sample(pages, 2)},
            left_out=left_out,
        )
        in_group = {page for page in matching if groups[page] == groups[trail[-1]]}
        possible = in_group - {trail[-1], *links[trail[-1]], *left_out}
        tips = box(name, model, trail, rules, 4)
        assert set(tips) <= possible
        assert len(set(tips)) == len(tips) >= min(4, len(possible - set(trail)))


@pytest.mark.parametrize("name", ["blend", "similar", "clusters"])
def test_small_section_beyond_the_candidates_gives_the_best_matches_first(name):
    model = wide_site()
    section = range(585, 600)
    assert not set(section) & set(model.similar.row(0)[0].tolist())
    assert sorted(box(name, model, [0], only(model, section))) == [585, 590, 595]


def test_own_strategy_that_ignores_the_rules_is_filled_up():
    model, careless = wide_site(), Own("careless", lambda *args: [Pick(page, "mine") for page in (1, 2, 3)])
    picks = choose(careless, model, Trail([0]), only(model, [2, 300, 400]), 3)
    assert picks[0] == Pick(2, "mine")
    assert {pick.page for pick in picks} == {2, 300, 400}


def test_manual_is_never_filled_up():
    model = wide_site()
    assert box("manual", model, [0], only(model, range(7, 99), related={0: [5, 7]})) == [7]
    assert box("manual", model, [], rules_of(model, off_page_group=0)) == []


@pytest.mark.parametrize("name", ["blend", "similar", "popular", "exploratory", *OWN])
def test_pages_that_are_left_out_do_not_shorten_the_box(name):
    model = wide_site()
    tips = box(name, model, [0], rules_of(model, left_out=range(SIZE - 3)))
    assert sorted(tips) == [SIZE - 3, SIZE - 2, SIZE - 1]


def test_another_box_does_not_make_a_silent_strategy_speak():
    model = wide_site()
    assert box("clusters", model, [0], rules_of(model, left_out=[5])) == []


@filling
def test_box_on_no_page_may_hold_what_the_last_page_linked_to(name):
    model = all_finished(model_of(4, links={0: [1, 2, 3]}))
    assert sorted(box(name, model, [0], rules_of(model, off_page_group=0))) == [1, 2, 3]


@filling
def test_without_a_trail_the_most_read_come_first_and_then_the_most_linked(name):
    model = all_finished(model_of(8, [[6], [6], [5]], links={0: [7, 4], 1: [7, 4], 2: [7]}))
    picks = choose(strategy_named(name), model, Trail([]), rules_of(model, off_page_group=0), 5)
    assert [pick[:2] for pick in picks] == [
        (6, "popular"),
        (5, "popular"),
        (7, "often linked"),
        (4, "often linked"),
        (0, "variety"),
    ]


def test_box_on_no_page_has_handed_in_pages_and_the_pins_for_all_pages():
    model = wide_site()
    pins = [(40, np.arange(SIZE) < 599), (41, np.ones(SIZE, bool))]
    rules = rules_of(model, off_page_group=0, pins=pins)
    picks = choose(strategy_named("blend"), model, Trail([], handed=[(50, 0)]), rules, 3)
    assert [pick[:2] for pick in picks] == [(41, "pinned"), (50, "handed in"), (591, "popular")]


def test_exactly_the_random_tips_are_exploring():
    model, seen = wide_site(), set()
    greedy = box("exploratory:selection=greedy", model, [0], rules_of(model))
    strategy = strategy_named("exploratory:selection=epsilon-greedy,epsilon=0.4")
    for moment in range(30):
        picks = choose(strategy, model, Trail([0], [moment]), rules_of(model), 3)
        best_guesses = [pick.page for pick in picks if not pick.is_exploring]
        assert best_guesses == greedy[: len(best_guesses)]
        seen.add(len(best_guesses))
    assert seen >= {1, 2, 3}
    assert not any(
        pick.is_exploring
        for pick in choose(strategy_named("exploratory"), model, Trail([0]), rules_of(model), 3)
    )
