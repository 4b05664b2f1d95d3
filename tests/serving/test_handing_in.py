import pytest

from recommender_app.tracking.trail import OLDEST_HANDED
from tests.helpers import Visitor, live_views, report_for


@pytest.fixture(autouse=True)
def manual(sync, configure):
    configure(STRATEGY="manual")


def test_search_results_are_tips_for_that_visitor_only(delivery, sync):
    searcher = Visitor()
    searcher.open("/search/?found=/g/&found=/leden/dossier/&found=/caf%C3%A9/&found=/f/")
    assert searcher.open("/g/") == ["/caf%C3%A9/", "/f/"]
    assert Visitor().open("/g/") == []
    sync()
    assert [view.page.path for view in live_views()] == ["/g/", "/g/"]


def test_they_fade_away(delivery):
    searcher = Visitor()
    searcher.open("/search/?found=/g/")
    searcher.open("/a/")
    searcher.open("/search/?found=/f/")
    boxes = [searcher.open(["/a/", "/b/"][view % 2]) for view in range(OLDEST_HANDED + 2)]
    assert (boxes[0], boxes[-2], boxes[-1]) == (["/f/", "/g/"], ["/f/"], [])


def test_posted_form_hands_in_under_inline_delivery(configure):
    configure(DELIVERY="inline")
    visitor = Visitor()
    visitor.post("/search/?found=/g/")
    assert visitor.open("/a/") == ["/g/"]


def test_without_consent_nothing_is_carried(delivery):
    visitor = Visitor(DNT="1")
    visitor.open("/search/?found=/g/")
    assert not visitor.cookies


def test_cached_fragment_does_not_carry_them_to_another_search(delivery):
    Visitor().open("/search/?fragment&found=/g/")
    other = Visitor()
    other.open("/search/?fragment&found=/f/")
    assert "/g/" not in other.open("/a/")


def test_forged_attribute_is_ignored():
    visitor = Visitor()
    visitor.report(report_for(visitor.get("/search/").text, "/search/", handed="7"))
    assert visitor.open("/a/") == []
