import logging
import threading
from io import BytesIO

import pytest
from asgiref.sync import async_to_sync
from django.contrib.auth import get_user_model
from django.db import connection
from django.http import FileResponse, StreamingHttpResponse
from django.test import AsyncClient
from django.urls import set_script_prefix

from recommender_app import recommend
from recommender_app.catalogue.addresses import parse
from recommender_app.middleware import RecommenderMiddleware
from recommender_app.models import Fault, Page, Status
from recommender_app.runtime.worker import worker
from recommender_app.store.folder import private_folder
from recommender_app.testing import recommender_enabled
from tests.helpers import BROWSER, ENDPOINT, RANKED_SESSIONS, Visitor, live_views, report_for, run, tips_in
from tests.host.urls import PAGES

TOP = ["/a/", "/b/", "/c/"]


class Broken:
    def __call__(self, *args):
        raise ZeroDivisionError("in a site's own strategy")


def test_box_takes_no_query_and_leaves_session_and_user_alone(delivery, sync, django_assert_num_queries):
    member = Visitor()
    member.get("/sign-in/")
    with django_assert_num_queries(0):
        assert member.open("/h/") == TOP
    assert not member.response.wsgi_request.session.accessed


@pytest.mark.parametrize("kind", [StreamingHttpResponse, FileResponse])
def test_streamed_response_is_passed_on_unread(delivery, sync, rf, kind):
    source = BytesIO(b"<p>one two</p>")
    response = RecommenderMiddleware(lambda request: kind(source, content_type="text/html"))(rf.get("/a/"))
    assert source.tell() == 0
    assert response.getvalue() == b"<p>one two</p>"
    assert not response.cookies


@pytest.mark.parametrize(
    ("url", "extra", "status"),
    [
        ("/" + "x" * 8192, {}, 404),
        ("/a/%00", {}, 404),
        ("/%ff%fe/", {}, 404),
        ("/a/?" + "x" * 8192, {}, 200),
        ("/a/", {"HTTP_REFERER": "http://testserver/" + "x" * 8192}, 200),
        ("/a/", {"HTTP_REFERER": "http://[/\xff\x00"}, 200),
        ("/a/", {"QUERY_STRING": "q=\xff\x00"}, 200),
        ("/a/", {"HTTP_COOKIE": "kijkook=\xff\x00", "HTTP_USER_AGENT": "\xff" * 8192}, 200),
        ("/a/", {"REMOTE_ADDR": ""}, 200),
    ],
    ids=lambda value: ascii(value)[:25],
)
def test_odd_request_gets_the_hosts_response(delivery, sync, url, extra, status):
    assert Visitor().get(url, **extra).status_code == status
    sync()
    assert not Fault.objects.exists()


def test_site_mounted_under_a_prefix(delivery, learn, configure):
    configure(STRATEGY="popular")
    learn([f"/app{url}" for url in PAGES], [[f"/app{url}" for url in urls] for urls in RANKED_SESSIONS])
    visitor = Visitor()
    set_script_prefix("/app/")
    try:
        with recommender_enabled():
            page = visitor.get("/h/", SCRIPT_NAME="/app").text
            visitor.defaults["SCRIPT_NAME"] = "/app"
            answer = visitor.report(report_for(page, "/app/h/"))
    finally:
        set_script_prefix("/")
    assert tips_in(page) == ["/app/a/", "/app/b/", "/app/c/"]
    assert answer.cookies["kijkook"]["path"] == {"script": "/app" + ENDPOINT, "inline": "/"}[delivery]
    assert delivery == "inline" or f'data-endpoint="/app{ENDPOINT}"' in page


def test_asgi_with_a_member_and_a_consent_function_that_queries(delivery, sync, configure):
    configure(CONSENT=lambda request: get_user_model().objects.exists())

    async def browse():
        client, headers = AsyncClient(), {"User-Agent": BROWSER, "Sec-Fetch-Site": "same-origin"}
        await client.get("/sign-in/")
        page = (await client.get("/async/", headers=headers)).text
        if delivery == "script":
            await client.post(ENDPOINT, report_for(page, "/async/"), "application/json", headers=headers)
        return page

    assert tips_in(async_to_sync(browse)()) == TOP
    sync()
    assert len(live_views()) == 1
    assert not Fault.objects.exists()


def test_failing_atomic_view_rolls_back_its_own_work_only(delivery, sync, monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "ATOMIC_REQUESTS", True)
    visitor = Visitor()
    visitor.open("/a/")
    with pytest.raises(RuntimeError, match="own fault"):
        visitor.get("/failing/")
    sync()
    assert not get_user_model().objects.exists()
    assert len(live_views()) == 1


def test_under_a_test_runner_nothing_starts_or_is_recorded(delivery, learn, django_assert_num_queries):
    learn(PAGES, RANKED_SESSIONS)
    with django_assert_num_queries(0):
        assert Visitor().open("/a/") == []
    assert not list(private_folder().glob("views-*"))
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("kijkook")]


def test_views_are_recorded_before_there_is_a_model(delivery, db):
    Page.objects.create(path="/a/", key=parse("/a/").key)
    with recommender_enabled() as sync:
        assert Visitor().open("/a/") == []
        sync()
    assert len(live_views()) == 1


def test_fault_is_logged_once_and_stored_and_views_go_on(delivery, sync, configure, caplog):
    configure(STRATEGY="tests.serving.test_host.Broken")
    with caplog.at_level(logging.WARNING, "recommender_app"):
        for _ in range(3):
            assert Visitor().open("/a/") == []
    sync()
    assert caplog.messages.count("Kijk ook failed while choosing tips.") == 1
    assert Fault.objects.get(activity="choosing tips").count == 3
    assert len(live_views()) == 3


def test_rules_that_cannot_be_checked_make_no_box_but_views_are_kept(delivery, sync):
    worker().live.trusted_seconds = 0
    assert Visitor().open("/a/") == []
    sync()
    assert len(live_views()) == 1


@pytest.fixture
def watched(site, sync):
    site.fallback = lambda path: "<title>Page</title>" if path in PAGES else (404, {}, "")
    return site


def test_visitors_404_is_checked_and_the_page_leaves_the_box(watched, sync, settings, tmp_path):
    settings.GONE = tmp_path
    (tmp_path / "a").touch()
    watched["/a/"] = 404, {}, ""
    Visitor().get("/a/")
    sync()
    assert Visitor().open("/h/") == ["/b/", "/c/", "/d/"]


def test_404_for_a_query_costs_one_fetch_and_no_page(watched, sync):
    for _ in range(5):
        assert Visitor().get("/a/?page=999").status_code == 404
        sync()
    assert [path for path, _, _ in watched.requests].count("/a/") == 1
    assert Visitor().open("/h/") == TOP


def test_unknown_address_prompts_one_look_at_the_sitemap_and_is_not_fetched(watched, sync):
    watched["/sitemap.xml"] = "<urlset><url><loc>/preview/new/</loc></url></urlset>"
    watched["/preview/new/"] = "<title>New</title>"
    for _ in range(3):
        Visitor().open("/bestelling/7f3a/")
        sync()
    fetched = [path for path, _, _ in watched.requests]
    assert fetched.count("/sitemap.xml") == 1
    assert "/bestelling/7f3a/" not in fetched
    Visitor().open("/preview/new/")
    sync()
    assert [view.page.title for view in live_views()] == ["New"]


def test_members_view_of_an_address_that_redirects_others_is_not_recorded(watched, sync):
    watched["/"] = '<a href="/leden/dossier/">Leden</a>'
    watched["/leden/dossier/"] = 302, {"Location": "/a/"}, ""
    run("recommender_update")
    sync()
    assert Page.objects.filter(status=Status.REDIRECT, path="").count() == 1
    member = Visitor()
    member.get("/sign-in/")
    assert member.open("/leden/dossier/") == []
    sync()
    assert not live_views()
    assert recommend(["/a/"])


def test_many_gone_pages_are_all_checked(watched, sync):
    for url in PAGES[:4]:
        watched[url] = 404, {}, ""
        worker().rechecks.suspect(parse(url))
    for _ in range(3):
        sync()
    assert not Page.objects.filter(path__in=PAGES[:4], status=Status.PUBLIC).exists()
