import gzip

import pytest
from django.contrib.flatpages.models import FlatPage

from recommender_app.runtime.worker import worker
from tests.helpers import ENDPOINT, GOOGLEBOT, Visitor, live_views, report_for, tips_in


def two_visitors_open(url):
    first, second = Visitor(), Visitor()
    first.open("/a/")
    second.open("/b/")
    return first.open(url), second.open(url)


@pytest.mark.parametrize("url", ["/cached/", "/fragment/"])
def test_cached_view_or_fragment_gives_each_their_own_tips(delivery, sync, url):
    assert two_visitors_open(url) == (["/b/", "/c/", "/d/"], ["/a/", "/c/", "/d/"])
    sync()
    assert [view.page.path for view in live_views()].count(url) == 2


def test_site_cache_that_a_bot_filled_keeps_hitting(sync, settings):
    settings.MIDDLEWARE = [
        *settings.MIDDLEWARE[:2],
        "django.middleware.cache.UpdateCacheMiddleware",
        *settings.MIDDLEWARE[2:],
        "django.middleware.cache.FetchFromCacheMiddleware",
    ]
    for url in ("/a/", "/b/", "/h/"):
        Visitor(GOOGLEBOT).open(url)
    assert two_visitors_open("/h/") == (["/b/", "/c/", "/d/"], ["/a/", "/c/", "/d/"])
    visitor = Visitor()
    visitor.open("/a/")
    assert visitor.get("/h/").templates == []
    sync()
    assert len(live_views()) == 5


def test_page_is_the_same_for_everyone_and_its_headers_are_untouched(sync, settings):
    visitor = Visitor()
    visitor.open("/a/")
    response = visitor.get("/h/")
    assert response.content == Visitor(GOOGLEBOT).get("/h/").content
    assert not response.cookies
    settings.MIDDLEWARE = [name for name in settings.MIDDLEWARE if "recommender" not in name]
    assert dict(response.headers) == dict(Visitor().get("/h/").headers)
    assert "Vary" not in response


def test_inline_response_is_private_and_needs_no_script(sync, configure):
    configure(DELIVERY="inline")
    response = Visitor().get("/cached/")
    assert response["Cache-Control"] == "private, no-store"
    assert "Expires" not in response
    assert "<script" not in response.text


def test_response_without_the_tag_is_untouched(delivery, sync):
    response = Visitor().get("/plain/")
    assert (response.text, response["ETag"]) == ("<p>No tag here</p>", '"plain"')
    assert not response.cookies
    assert "Cache-Control" not in response


def test_endpoint_is_not_stored_and_needs_no_csrf_token(sync):
    visitor = Visitor()
    visitor.handler.enforce_csrf_checks = True
    response = visitor.report(report_for(visitor.get("/a/").text, "/a/"))
    assert (response.status_code, response["Cache-Control"]) == (200, "no-store")
    assert "Vary" not in response


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": ""},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_endpoint_refuses_other_origins(sync, headers):
    assert Visitor().report(report_for("", "/a/"), **headers).status_code == 403
    sync()
    assert not live_views()


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[]",
        "{}",
        b"\xff",
        "[" * 9000,
        report_for("", 3),
        report_for("", "/" * 40_000),
        report_for("", "/", boxes=[1]),
        report_for("", "/", read=[None]),
        report_for("", "/", clicked=["/"] * 101),
    ],
    ids=lambda body: str(body)[:8],
)
def test_endpoint_refuses_what_is_no_report(sync, body):
    assert Visitor().report(body).status_code == 400
    assert Visitor().get(ENDPOINT).status_code == 405


def test_page_cached_under_an_old_key_keeps_its_box_and_counts(sync, settings):
    Visitor(GOOGLEBOT).open("/cached/")
    settings.SECRET_KEY = "another"
    assert Visitor().open("/cached/") == ["/a/", "/b/", "/c/"]
    sync()
    assert len(live_views()) == 1


def test_flat_page_has_a_box_and_is_not_taken_for_gone(delivery, sync, settings, monkeypatch):
    settings.MIDDLEWARE = [
        *settings.MIDDLEWARE,
        "django.contrib.flatpages.middleware.FlatpageFallbackMiddleware",
    ]
    FlatPage.objects.create(url="/flat/", title="Flat").sites.add(1)
    suspects = []
    monkeypatch.setattr(worker().rechecks, "suspect", suspects.append)
    assert Visitor().open("/flat/") == ["/a/", "/b/", "/c/"]
    assert not suspects


@pytest.mark.parametrize("url", ["/h/", "/gzip/", "/length/"])
@pytest.mark.parametrize("compressing", [[], ["django.middleware.gzip.GZipMiddleware"]])
@pytest.mark.parametrize("conditional_place", [1, 2])
def test_length_and_validators_are_right(delivery, sync, settings, url, compressing, conditional_place):
    middleware = list(settings.MIDDLEWARE)
    middleware.insert(conditional_place, "django.middleware.http.ConditionalGetMiddleware")
    settings.MIDDLEWARE = compressing + middleware
    visitor = Visitor(**{"Accept-Encoding": "gzip"})

    def read(response):
        assert int(response["Content-Length"]) == len(response.content)
        is_compressed = response.get("Content-Encoding") == "gzip"
        return tips_in((gzip.decompress(response.content) if is_compressed else response.content).decode())

    first = visitor.get(url)
    assert read(first) == ["/a/", "/b/", "/c/"]
    visitor.get("/a/")
    second = visitor.get(url, headers={"If-None-Match": first.get("ETag", "")})
    if delivery == "inline":
        assert read(second) == ["/b/", "/c/", "/d/"]
    elif url != "/gzip/":  # Django pads what it compresses at random, and so changes the ETag
        assert second.status_code == 304
