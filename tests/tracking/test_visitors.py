import time

import pytest
from django.apps import apps

from recommender_app.models import Page
from recommender_app.runtime.recording import store_views
from recommender_app.runtime.worker import worker
from recommender_app.tracking.cookie import COOKIE
from recommender_app.tracking.trail import unpack
from tests.helpers import BROWSER, GOOGLEBOT, Visitor, live_views, report_for, tips_in

IMPERSONAL = ["/a/", "/b/", "/c/"]


def everything_stored():
    models = apps.get_app_config("recommender_app").get_models()
    return str(
        [
            [bytes(v) if isinstance(v, memoryview) else v for v in row]
            for m in models
            for row in m.objects.values_list()
        ]
    )


def taken_views():
    """Those that wait, so that a test can store them in the order in which two hosts might."""
    with worker().views.taking(10**6) as entries:
        return entries


def test_view_holds_its_session_page_tips_and_click(delivery, sync):
    visitor = Visitor()
    assert visitor.open("/h/") == IMPERSONAL
    assert visitor.open("/a/", referrer="/h/") == ["/b/", "/c/", "/d/"]
    assert visitor.open("/g/", referrer="/a/") == ["/b/", "/c/", "/d/"]
    sync()
    views = live_views()
    ids = dict(Page.objects.values_list("path", "pk"))
    assert {(view.page.path, view.clicked) for view in views} == {
        ("/h/", False),
        ("/a/", True),
        ("/g/", False),
    }
    assert len({view.session for view in views}) == 1
    assert {view.page.path: view.shown for view in views}["/h/"] == ",".join(
        str(ids[url]) for url in IMPERSONAL
    )
    assert "Chrome" not in everything_stored()
    assert "127.0.0.1" not in everything_stored()


def test_cookie_is_small_and_hidden_from_scripts(delivery, sync):
    visitor = Visitor()
    for _ in range(15):
        visitor.open("/a/")
        visitor.open("/b/")
    cookie = visitor.cookies[COOKIE]
    assert len(cookie.OutputString()) < 1000
    assert (cookie["httponly"], cookie["samesite"], cookie["max-age"]) == (True, "Lax", 1800)
    assert cookie["path"] == {"script": "/recommender/view/", "inline": "/"}[delivery]


@pytest.mark.parametrize(
    ("agent", "headers"),
    [(GOOGLEBOT, {}), ("curl/8.5.0", {}), ("", {}), (BROWSER, {"Sec-Purpose": "prefetch"})],
)
def test_bots_and_prefetches_get_the_impersonal_box_and_are_not_views(delivery, sync, agent, headers):
    visitor = Visitor(agent, **headers)
    visitor.open("/a/")
    assert visitor.open("/h/", referrer="/a/") == IMPERSONAL
    sync()
    assert not live_views()
    assert not visitor.cookies


def test_head_and_fragments_are_not_views(delivery, sync):
    Visitor().head("/a/")
    Visitor().get("/a/", headers={"HX-Request": "true"})
    Visitor().get("/a/", headers={"Sec-Fetch-Dest": "empty"})
    sync()
    assert not live_views()


def test_prefetched_page_carries_the_script_that_reports_it_when_shown(delivery, sync):
    assert "data-endpoint" in Visitor().get("/a/", headers={"Sec-Purpose": "prefetch;prerender"}).text


@pytest.mark.parametrize(
    ("headers", "consent"),
    [({"Sec-GPC": "1"}, None), ({"DNT": "1"}, None), ({}, "consent"), ({}, lambda request: False)],
)
def test_without_consent_the_box_comes_from_page_and_referrer(delivery, sync, configure, headers, consent):
    configure(CONSENT=consent)
    visitor = Visitor(**headers)
    visitor.open("/b/")
    assert visitor.open("/h/", referrer="/a/") == ["/b/", "/c/", "/d/"]
    sync()
    assert not visitor.cookies
    assert not live_views()


def test_taking_consent_back_deletes_the_cookie(delivery, sync, configure):
    configure(CONSENT="consent")
    visitor = Visitor()
    visitor.cookies["consent"] = "yes"
    visitor.open("/a/")
    assert visitor.cookies[COOKIE].value
    visitor.cookies["consent"] = "false"
    visitor.open("/b/")
    assert visitor.cookies[COOKIE]["max-age"] == 0


@pytest.mark.parametrize("damage", ["changed", "cut", "expired", "rotated"])
def test_bad_cookie_starts_a_new_session(delivery, sync, settings, monkeypatch, damage):
    visitor = Visitor()
    visitor.open("/a/")
    token, later = visitor.cookies[COOKIE].value, time.time() + 1900
    if damage == "rotated":
        settings.SECRET_KEY = "another"
    elif damage == "expired":
        monkeypatch.setattr(time, "time", lambda: later)
    else:
        visitor.cookies[COOKIE] = token[:20] if damage == "cut" else token[::-1]
    assert visitor.open("/h/") == IMPERSONAL
    sync()
    assert len({view.session for view in live_views()}) == 2


def test_reload_and_back_are_views_but_not_clicks(delivery, sync):
    visitor = Visitor()
    visitor.open("/h/")
    box = visitor.open("/a/", referrer="/h/")
    assert visitor.open("/a/", referrer="/h/", link=False) == box
    visitor.open("/h/", link=False)
    visitor.open("/a/", referrer="/h/", link=False)
    sync()
    assert len(live_views()) == 5
    assert sum(view.clicked for view in live_views()) == 1


def test_two_tabs_from_one_box_are_two_clicks(delivery, sync):
    visitor = Visitor()
    visitor.open("/h/")
    visitor.open("/a/", referrer="/h/")
    visitor.open("/b/", referrer="/h/")
    sync()
    assert sum(view.clicked for view in live_views()) == 2


def test_tip_that_a_menu_also_links_to_is_no_click(delivery, learn, sync):
    urls = [f"/{letter}/" for letter in "abcdefgh"] + ["/", "/cached/", "/fragment/", "/gzip/", "/length/"]
    every = [*urls, "/async/", "/flat/", "/café/"]
    learn([{"url": url, "links": every} for url in every])
    sync()
    visitor = Visitor()
    assert visitor.open("/h/") == IMPERSONAL
    visitor.open("/a/", referrer="/h/")
    sync()
    assert not any(view.clicked for view in live_views())


@pytest.mark.parametrize("cookie_arrived", [True, False])
def test_report_sent_twice_is_one_view(sync, cookie_arrived):
    visitor = Visitor()
    visitor.open("/h/")
    if not cookie_arrived:
        visitor.cookies.clear()
    visitor.report(visitor.last_report)
    visitor.open("/a/", referrer="/h/")
    sync()
    visitor.report(visitor.last_report)
    sync()
    assert sorted((view.page.path, view.clicked) for view in live_views()) == [("/a/", True), ("/h/", False)]


@pytest.mark.parametrize("kept", [False, True])
@pytest.mark.parametrize("writing_order", [(0, 1), (1, 0)])
def test_later_report_to_another_worker_leaves_the_view_in_its_place(sync, monkeypatch, kept, writing_order):
    visitor, start = Visitor(), int(time.time())
    monkeypatch.setattr(time, "time", lambda: start)
    visitor.open("/h/")
    first_report = visitor.last_report
    monkeypatch.setattr(time, "time", lambda: start + 1)
    visitor.open("/a/", referrer="/h/")
    monkeypatch.setattr(time, "time", lambda: start + 2)
    batches = [taken_views()]
    visitor.report(first_report | {"kept": kept})
    batches.append(taken_views())
    for number in writing_order:
        store_views(batches[number])
    assert [(view.page.path, view.time / 1000 - start) for view in live_views()] == [("/h/", 0), ("/a/", 1)]
    assert [step.time for step in unpack(visitor.cookies[COOKIE].value, start).steps] == [0, 1]


def test_click_outlasts_a_correction_that_lacks_its_trail_and_is_written_first(sync):
    visitor = Visitor()
    visitor.open("/h/")
    report = report_for(visitor.get("/a/").text, "/a/", referrer="/h/", shown=[""])
    session = visitor.report(report).json()["session"]
    time.sleep(0.002)  # times are in milliseconds
    first_views = taken_views()
    Visitor().report(report | {"kept": True, "session": session})
    sync()
    store_views(first_views)
    assert [(view.page.path, view.clicked) for view in live_views()] == [("/h/", False), ("/a/", True)]


@pytest.mark.parametrize("stored_between", [True, False])
def test_box_that_was_not_swapped_is_the_one_recorded(sync, stored_between):
    visitor = Visitor()
    visitor.open("/a/")
    assert visitor.open("/h/") == ["/b/", "/c/", "/d/"]
    if stored_between:
        sync()
    visitor.report(visitor.last_report | {"kept": True})
    visitor.open("/d/", referrer="/h/")
    sync()
    views = {view.page.path: view for view in live_views()}
    assert [Page.objects.get(pk=pk).path for pk in views["/h/"].shown.split(",")] == IMPERSONAL
    assert not views["/d/"].clicked


@pytest.mark.parametrize(
    "url", ["/leden/dossier/", "/reset/MQ/abc-123/", "/preview/draft/", "/bestelling/7f3a/"]
)
def test_private_page_is_never_a_tip_and_in_no_table(delivery, sync, learn, url):
    member = Visitor()
    member.get("/sign-in/")
    for _ in range(1000 if url == "/leden/dossier/" else 3):
        assert member.open(url, referrer="/a/") == []
    assert member.response.status_code == 200
    member.open("/a/", referrer=url)
    sync()
    learn([])
    assert url not in tips_in(member.get("/a/").text)
    assert len(live_views()) == 1
    assert url.split("/")[-2] not in everything_stored()


def test_trail_and_cached_box_outlast_a_rotation_of_the_secret_key(delivery, sync, settings):
    visitor = Visitor()
    visitor.open("/a/")
    Visitor(GOOGLEBOT).open("/cached/")
    settings.SECRET_KEY_FALLBACKS, settings.SECRET_KEY = [settings.SECRET_KEY], "another"
    assert visitor.open("/cached/") == ["/b/", "/c/", "/d/"]
    sync()
    assert len({view.session for view in live_views()}) == 1


def test_landing_page_keeps_the_box_that_it_has(sync):
    visitor = Visitor()
    assert visitor.report(report_for(visitor.get("/h/").text, "/h/")).json().keys() == {"session"}
    visitor.open("/a/", referrer="/h/")
    sync()
    assert [view.clicked for view in live_views()] == [False, True]


def test_correction_finds_its_view_after_another_tab_replaced_the_cookie(sync):
    tab, other_tab = Visitor(), Visitor()
    report = report_for(tab.get("/h/").text, "/h/", shown=[""])
    answer = tab.report(report).json()
    other_tab.open("/g/")
    other_tab.report(report | {"kept": True, "session": answer["session"]})
    sync()
    assert len(live_views()) == 2


@pytest.mark.parametrize(("query", "clicks"), [("?result=/a/", 0), ("?utm_source=mail&fbclid=1", 1)])
def test_search_result_that_is_also_a_tip_is_no_click(delivery, sync, query, clicks):
    visitor = Visitor()
    visitor.open(f"/h/{query}")
    visitor.open("/a/", referrer=f"/h/{query}")
    sync()
    assert sum(view.clicked for view in live_views()) == clicks
