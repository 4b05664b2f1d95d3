"""Filters, boxes at addresses that are no pages, and objects in place of addresses."""

import random
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from django.urls import reverse_lazy

from recommender_app import recommend, restore, withdraw
from recommender_app.catalogue.addresses import parse
from recommender_app.catalogue.patterns import matching
from recommender_app.engine.cards import Card
from recommender_app.engine.model import Pages
from recommender_app.models import Page, Pin, Push, Related
from recommender_app.serving.query import Query, Selection, tips_for
from recommender_app.serving.recommend import current_snapshot
from recommender_app.store.path_index import PathIndex
from tests.engine.models import model_of


def days_ago(days):
    return (date.today() - timedelta(days)).isoformat()


PAGES = [
    {"url": "/", "language": "en"},
    {"url": "/breads/rye/", "section": "Breads", "date": days_ago(30), "language": "en"},
    {"url": "/breads/spelt/", "section": "breads", "date": days_ago(31), "language": "en"},
    {"url": "/breads/pita/", "section": "Breads", "language": "en"},
    {"url": "/news/oven/", "section": "News", "date": days_ago(0), "language": "en"},
    {"url": "/news/prize/", "section": "News", "date": days_ago(400), "language": "en"},
    {"url": "/nl/brood/", "section": "Breads", "language": "nl"},
    {"url": "/nl/kaas/", "language": "nl"},
]
RYE, SPELT, PITA, OVEN, PRIZE = (page["url"] for page in PAGES[1:6])


@pytest.fixture
def bakery(learn):
    learn(PAGES, [[PRIZE, PITA, RYE], [PRIZE, PITA], [PRIZE], ["/nl/kaas/"]])


def urls(trail, **options):
    return [tip.url for tip in recommend(trail, **options)]


def anywhere(trail=(), language=None, site="", **options):
    snapshot = current_snapshot()
    pages = [snapshot.page_id(parse(url)) for url in trail]
    query = Query(Selection.of(**options), 2, pages, False, site, language)
    return [choice.card.url for choice in tips_for(snapshot, query)]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"only": "/breads/*"}, {SPELT, PITA}),
        ({"only": "/breads/s* /news/oven"}, {SPELT, OVEN}),
        ({"only": ["*/p*", "/"]}, {PITA, PRIZE, "/"}),
        ({"only": "/nl/*"}, set()),
        ({"section": "NEWS"}, {OVEN, PRIZE}),
        ({"section": "same"}, {SPELT, PITA}),
        ({"section": "Cakes"}, set()),
        ({"max_age_days": 0}, {OVEN}),
        ({"max_age_days": 30}, {OVEN}),
        ({"max_age_days": 31}, {OVEN, SPELT}),
        ({"max_age_days": 10**12}, {OVEN, SPELT, PRIZE}),
        ({"max_age_days": 99, "only": "/news/*", "section": "News"}, {OVEN}),
    ],
)
def test_filters(bakery, filters, expected):
    assert set(urls([RYE], count=10, **filters)) == expected


def test_filters_hold_for_what_editors_chose_and_take_no_query(bakery, django_assert_num_queries):
    page = {one.path: one for one in Page.objects.all()}
    Pin.objects.create(page=page[OVEN], pattern="*")
    Push.objects.create(page=page[PRIZE], strength=20)
    Related.objects.create(page=page[RYE], target=page["/"])
    assert urls([RYE]) == [OVEN, "/", PRIZE]
    snapshot = current_snapshot()
    with django_assert_num_queries(0):
        tips = tips_for(snapshot, Query(Selection.of(only="/breads/*"), 3, [page[RYE].pk]))
    assert {tip.card.url for tip in tips} == {SPELT, PITA}


@pytest.mark.parametrize(
    "wrong",
    [
        {"only": "breads"},
        {"only": ["/a"] * 21},
        {"only": "/" + "a" * 500},
        {"only": [f"*{number}*" for number in range(5)]},
        {"max_age_days": -1},
        {"max_age_days": "soon"},
    ],
)
def test_filter_that_makes_no_sense_is_an_error_also_without_a_model(wrong):
    with pytest.raises(ValueError, match=r"only takes|max_age_days must|neither a path"):
        recommend(["/"], **wrong)


def test_quick_way_to_match_agrees_with_the_search():
    dice, model = random.Random(0), model_of(150)
    cards = [Card("/" + "".join(dice.choices("ab/", k=dice.randrange(5))), "") for _ in model.pages.ids]
    like = model.pages
    pages = Pages.of(like.ids, cards, [""] * 150, like.links, like.index_by_id, like.unfit)
    index = PathIndex(pages.paths, pages.by_path)
    for _ in range(300):
        pattern = dice.choice("///*") + "".join(dice.choices("ab/*", k=dice.randrange(4)))
        assert index.matching(pattern).tolist() == matching(pattern, pages.paths).tolist()


def test_most_read_pages_without_a_trail(bakery):
    assert urls([], strategy="popular") == [PRIZE, PITA, RYE]
    assert urls([], strategy="popular", section="breads") == [PITA, RYE, SPELT]


def test_box_on_no_page_goes_by_its_language_and_else_by_the_trail(bakery):
    assert anywhere(language="en-gb") == anywhere(language="fr") == anywhere() == [PRIZE, PITA]
    assert anywhere(language="nl") == anywhere([PRIZE], language="nl-BE") == ["/nl/kaas/", "/nl/brood/"]
    assert anywhere(["/nl/kaas/"], language="fr") == ["/nl/brood/"]
    assert anywhere([PITA], section="same") == [RYE, SPELT]
    assert anywhere(site="elsewhere.example") == []


def test_objects_stand_for_their_addresses(bakery):
    rye = SimpleNamespace(get_absolute_url=lambda: RYE)
    assert urls([rye]) == urls([RYE]) != []
    assert urls([reverse_lazy("home")]) == urls(["/"]) != []
    withdraw(rye)
    assert RYE not in urls([PITA], section="same")
    restore(rye)
    assert RYE in urls([PITA], section="same")
    with pytest.raises(TypeError, match="A Pin has no get_absolute_url"):
        recommend([Pin()])
