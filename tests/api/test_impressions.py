import json
import time

import pytest
from django.test import Client

from recommender_app.engine.impressions import impressions_of
from recommender_app.models import Page
from recommender_app.store.views import all_views, as_table
from tests.api.test_public import API, report
from tests.helpers import BROWSER, GOOGLEBOT, live_views

TWO = [{"name": "top", "count": 1}, {"name": "foot", "count": 2, "seen": False}]


def mark(answer, headers=None, **fields):
    body = json.dumps({"view": answer["view"], **fields})
    headers = {"User-Agent": BROWSER, **(headers or {})}
    return Client().post(f"{API}impressions/", body, "text/plain", headers=headers)


@pytest.fixture
def marked(sync):
    """Gives the paths of the stored tips that were "seen", or "clicked"."""

    def marked(how):
        sync()
        found = impressions_of(as_table(all_views().filter(imported=False).order_by("time")))
        return [Page.objects.get(pk=page).path for page in found["page"][found[how]]]

    return marked


def test_box_counts_as_seen_unless_the_client_says_otherwise(marked):
    report("/h/", count=1, seen=False)
    assert marked("seen") == []
    report("/a/", count=1)
    assert marked("seen") == ["/b/"]


def test_box_comes_into_view_later(marked, django_assert_num_queries):
    answer = report("/h/", boxes=TWO).json()
    assert marked("seen") == ["/a/"]
    with django_assert_num_queries(0):
        assert mark(answer, seen=["foot"]).json() == {"recorded": True}
    assert (marked("seen"), marked("clicked"), len(live_views())) == (["/a/", "/b/", "/c/"], [], 1)


def test_clicks_add_up_and_their_box_was_seen(marked):
    answer = report("/h/", boxes=TWO).json()
    for clicked in (["/c/"], ["http://testserver/a/"], ["/c/"], []):
        mark(answer, clicked=clicked)
    assert (marked("clicked"), marked("seen")) == (["/a/", "/c/"], ["/a/", "/b/", "/c/"])


@pytest.mark.parametrize(("reported", "referrer"), [(True, "/h/"), (True, ""), (False, "/h/")])
def test_click_counts_once_however_it_is_known(marked, reported, referrer):
    answer = report("/h/").json()
    if reported:
        mark(answer, clicked=["/b/"])
    report("/b/", referrer=referrer, trail=answer["trail"])
    assert marked("clicked") == ["/b/"]
    assert as_table(all_views().filter(imported=False).order_by("time"))["clicked"].tolist() == [False, True]


def test_view_that_is_sent_again_for_other_boxes_stores_those_of_its_last_report(marked):
    mark(report("/h/", id="same", seen=False).json(), seen=[""])
    mark(report("/h/", id="same", seen=False, count=1).json(), seen=[""])
    assert (marked("seen"), len(live_views())) == (["/a/"], 1)


def test_only_what_the_view_showed_can_be_marked(marked):
    answer = report("/h/", boxes=TWO).json()
    mark(answer, seen=["other"], clicked=["/g/", "/h/", "/nowhere/"])
    assert (marked("seen"), marked("clicked"), live_views()[0].shown.count(",")) == (["/a/"], [], 2)


def test_changed_token_and_trail_are_no_view_token(marked):
    answer = report("/h/").json()
    for token in ("A" + answer["view"], answer["trail"], "é"):
        assert list(mark({"view": token}, clicked=["/a/"]).json()["invalid"]) == ["view"]
    assert marked("clicked") == []


def test_token_outlasts_the_session_but_not_a_day(marked, monkeypatch):
    answer, now = report("/h/").json(), time.time()
    for hours, url, status in [(2, "/a/", 200), (25, "/b/", 400)]:
        monkeypatch.setattr("recommender_app.api.public.time", lambda hours=hours: now + hours * 3600)
        assert mark(answer, clicked=[url]).status_code == status
    assert marked("clicked") == ["/a/"]


@pytest.mark.parametrize(
    "how",
    [{"consent": False}, {"consent": True, "headers": {"DNT": "1"}}, {"headers": {"User-Agent": GOOGLEBOT}}],
)
def test_nothing_is_marked_without_consent_or_by_a_bot(marked, how):
    assert mark(report("/h/").json(), clicked=["/a/"], **how).json() == {"recorded": False}
    assert marked("clicked") == []


def test_view_that_is_not_recorded_has_no_token(sync):
    assert "view" not in report("/h/", consent=False).json()


def test_other_origins_are_refused_and_clients_are_throttled(sync, configure, monkeypatch):
    answer = report("/h/").json()
    assert mark(answer, {"Origin": "https://other.example"}).status_code == 403
    configure(API_RATE=2)
    monkeypatch.setattr("time.monotonic", lambda: 30)
    assert [mark(answer).status_code for _ in range(3)] == [200, 200, 429]
