import random
from itertools import permutations

import pytest

from recommender_app.engine.impressions import impressions_of
from recommender_app.jobs.rollup import catch_up_latest
from recommender_app.models import Page, View, ViewRow
from recommender_app.reports.traffic import Traffic
from recommender_app.runtime.recording import store_views
from recommender_app.store.views import all_views, as_table
from recommender_app.tracking.impressions import Shown, as_columns
from tests.helpers import Visitor
from tests.tracking.test_visitors import taken_views

TWO_NAMED = '{% recommendation_box name="top" count=2 %}{% recommendation_box name="below" count=1 %}'


def stored(*columns):
    paths = dict(Page.objects.values_list("pk", "path"))
    impressions = impressions_of(as_table(all_views().filter(imported=False).order_by("time")))
    return [(paths[page], *rest) for page, *rest in impressions[["page", *columns]].tolist()]


def clicked():
    return [path for path, is_clicked in stored("clicked") if is_clicked]


def traffic():
    catch_up_latest(1)
    return Traffic.latest(1)


@pytest.mark.parametrize("seed", range(5))
def test_any_boxes_come_back_from_the_table(db, seed):
    dice, rows, expected = random.Random(seed), [], []
    for view in range(20):
        pages = iter(dice.sample(range(1, 2**31), 60))
        names = dice.sample(["", "a,b", 'é"\\', "🍮" * 40, "0", "x"], dice.randrange(7))
        tips = [[next(pages) for _ in range(dice.randrange(11))] for _ in names]
        boxes = [
            Shown(name, own, own[dice.randrange(10) :], dice.random() < 0.5, own[dice.randrange(10) :])
            for name, own in zip(names, tips, strict=True)
        ]
        rows.append(ViewRow(view, 1, view, 1, False, False, 0, *as_columns(boxes)))
        expected += [
            (view, page, box.box, position, box.is_seen, page in box.exploring, page in box.clicked)
            for box in boxes
            for position, page in enumerate(box.pages)
        ]
    View.insert(rows)
    assert impressions_of(as_table(all_views().order_by("time"))).tolist() == expected


def test_each_tip_is_stored_with_its_box_position_and_click(delivery, sync, tags):
    tags(TWO_NAMED)
    visitor = Visitor()
    visitor.open("/h/")
    visitor.open("/c/", referrer="/h/")
    sync()
    assert stored("box", "position", "seen", "clicked")[:3] == [
        ("/a/", "top", 0, True, False),
        ("/b/", "top", 1, True, False),
        ("/c/", "below", 0, True, True),
    ]
    assert traffic().by_box() == [
        {"name": "below", "shown": 2, "seen": 2, "clicks": 1},
        {"name": "top", "shown": 2, "seen": 2, "clicks": 0},
    ]


def test_box_counts_as_seen_once_it_has_come_into_view(sync, tags):
    tags(TWO_NAMED)
    visitor = Visitor()
    visitor.open("/h/", unseen=[0, 1])
    visitor.report(visitor.later_message(unseen=[1]))
    sync()
    assert stored("seen") == [("/a/", True), ("/b/", True), ("/c/", False)]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_messages_about_one_view_may_be_stored_in_any_order(sync, tags, order):
    tags(TWO_NAMED)
    visitor = Visitor()
    visitor.open("/h/", unseen=[0, 1])
    visitor.report(visitor.later_message(unseen=[1]))
    visitor.report(visitor.later_message(unseen=[], clicked=["/c/"]))
    entries = taken_views()
    for place in order:
        store_views([entries[place]])
    assert stored("seen", "clicked") == [("/a/", True, False), ("/b/", True, False), ("/c/", True, True)]


@pytest.mark.parametrize(("arrives", "referrer"), [(False, ""), (True, ""), (True, "/h/")])
def test_click_counts_once_whichever_side_knows_of_it(sync, arrives, referrer):
    visitor = Visitor()
    visitor.open("/h/")
    visitor.report(visitor.later_message(clicked=["/b/"]))
    if arrives:
        visitor.open("/b/", referrer=referrer)
    sync()
    assert clicked() == ["/b/"]
    assert traffic().total("clicks") == 1
    assert as_table(all_views().filter(imported=False))["clicked"].sum() == arrives


def test_click_on_a_page_that_was_no_tip_is_none(sync):
    visitor = Visitor()
    visitor.open("/h/")
    visitor.report(visitor.later_message(clicked=["/g/", "/unknown/", "\0"]))
    sync()
    assert clicked() == []


def test_inline_click_on_a_tip_whose_page_has_no_tag(configure, sync, tags):
    configure(DELIVERY="inline")
    tags('{% if title == "Page h" %}{% recommendation_box %}{% endif %}')
    visitor = Visitor()
    visitor.open("/h/")
    for url in ("/b/", "/b/", "/g/"):
        visitor.open(url, referrer="/h/")
    sync()
    assert clicked() == ["/b/"]
    assert traffic().total("views") == 2


@pytest.mark.parametrize("referrer", [{}, {"Referer": "http://testserver/"}])
def test_inline_click_under_a_strict_referrer_policy(configure, sync, referrer):
    configure(DELIVERY="inline")
    visitor = Visitor()
    visitor.open("/h/")
    visitor.get("/b/", headers={"Sec-Fetch-Site": "same-origin"} | referrer)
    visitor.get("/c/", headers={"Sec-Fetch-Site": "none"})  # typed, or from a bookmark
    sync()
    assert clicked() == ["/b/"]


def test_inline_click_after_another_tab_showed_other_tips(configure, sync, tags):
    configure(DELIVERY="inline")
    visitor = Visitor()
    visitor.open("/h/")
    tags("{% recommendation_box count=1 %}")
    assert visitor.open("/h/") == ["/a/"]
    visitor.open("/c/", referrer="/h/")
    sync()
    assert clicked() == ["/c/"]


def test_clicked_tip_whose_page_has_no_tag_is_not_offered_again(sync):
    visitor = Visitor()
    assert visitor.open("/h/", read=["/a/", "/unknown/"]) == ["/b/", "/c/", "/d/"]
    assert visitor.open("/g/") == ["/b/", "/c/", "/d/"]


def test_pages_read_long_ago_do_not_come_back_as_tips(delivery, learn, sync):
    urls = [f"/preview/{number}/" for number in range(45)]
    learn(urls, [urls[:length] for length in range(1, 21)] * 10)
    sync()
    visitor = Visitor()
    for read, url in enumerate(urls, 1):
        tips = visitor.open(url)
        assert len(tips) == 3 and not set(tips) & set(urls[:read])
