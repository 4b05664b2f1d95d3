import json

import pytest
from django.test import Client

from recommender_app import recommend, withdraw
from recommender_app.testing import recommender_enabled
from tests.helpers import BROWSER, GOOGLEBOT, live_views

API = "/recommender/api/v1/"
ONE, OTHER = "https://one.example", "https://other.example"


def report(url, agent=BROWSER, headers=None, **fields):
    body = json.dumps({"url": url, **fields})
    return Client().post(f"{API}views/", body, "text/plain", headers={"User-Agent": agent, **(headers or {})})


def urls(response):
    return [tip["url"] for tip in response.json()["tips"]]


def test_trail_makes_tips_personal_and_a_click_counts(sync, django_assert_num_queries):
    with django_assert_num_queries(0):
        first = report("/h/")
        second = report("/a/", referrer="/h/", trail=first.json()["trail"])
        third = report("/g/", referrer="/a/", trail=second.json()["trail"], count=2, language="nl-BE")
    assert (urls(first), urls(third)) == (["/a/", "/b/", "/c/"], ["/b/", "/c/"])
    assert (third.json()["heading"], third.json()["tips"][0]["reason"]) == (
        "Tip! kijk ook bij",
        "veel gelezen",
    )
    assert (third["Cache-Control"], third.cookies) == ("no-store", {})
    sync()
    assert sorted((view.page.path, view.clicked) for view in live_views()) == [
        ("/a/", True),
        ("/g/", False),
        ("/h/", False),
    ]
    assert len({view.session for view in live_views()}) == 1


def test_replayed_view_counts_once_however_its_address_is_spelled(sync):
    trail = report("/h/", id="first").json()["trail"]
    report("/h/", id="first")
    for number, url in enumerate(["/a/", "/a/?utm_source=x", "/%61/"]):
        assert report(url, referrer="/h/", trail=trail, id=str(number)).json()["recorded"]
    sync()
    assert sorted(view.page.path for view in live_views()) == ["/a/", "/h/"]


def test_click_cannot_be_claimed(sync):
    trail = report("/h/").json()["trail"]
    report("/g/", referrer="/h/", trail=trail, clicked=True, shown=["/g/"])
    report("/a/", referrer="/h/", trail="AAAA" + trail[4:])
    sync()
    assert [view.clicked for view in live_views()] == [False] * 3


@pytest.mark.parametrize(
    "how", [{"agent": GOOGLEBOT}, {"headers": {"Sec-GPC": "1"}, "consent": True}, {"consent": False}]
)
def test_bots_and_visitors_who_decline_get_tips_and_no_trail(sync, how):
    answer = report("/h/", **how).json()
    sync()
    assert (len(answer["tips"]), answer["trail"], answer["recorded"], live_views()) == (3, "", False, [])


def test_consent_setting_holds_until_the_script_says_yes(sync, configure):
    configure(CONSENT="agreed")
    assert [report("/h/", consent=said).json()["recorded"] for said in (None, True)] == [False, True]


def test_unknown_page_keeps_the_trail_and_is_not_stored(sync):
    trail = report("/h/").json()["trail"]
    assert report("/leden/dossier/", trail=trail).json() == {
        "heading": "Tip! See also",
        "tips": [],
        "trail": trail,
        "recorded": False,
    }


def test_impersonal_tips_are_cacheable_and_follow_the_rules(sync, client):
    response = client.get(f"{API}tips/", {"url": "/h/", "count": 2})
    assert (urls(response), response["Cache-Control"], response["Vary"]) == (
        ["/a/", "/b/"],
        "public, max-age=60",
        "Origin",
    )
    withdraw("/a/")
    sync()
    assert urls(client.get(f"{API}tips/", {"url": "/h/", "count": 2})) == ["/b/", "/c/"]
    assert live_views() == []


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        ("{}", 400, "url"),
        ('{"url": "javascript:alert(1)"}', 400, "url"),
        ('{"url": "/a/", "count": 11}', 400, "count"),
        ('{"url": "/a/", "trail": ["x"]}', 400, "trail"),
        ('{"url": "/a/\\u0000"}', 400, "url"),
        ("[]", 400, "object"),
        ("[" * 20_000, 400, "JSON"),
        (json.dumps({"url": "/" * 40_000}), 413, "32,768"),
    ],
    ids=range(8),
)
def test_bad_input_is_named(client, body, status, named):
    response = client.post(f"{API}views/", body, "application/json")
    assert (response.status_code, named in response.json()["detail"]) == (status, True)


def test_each_client_is_throttled_also_behind_a_proxy(configure, monkeypatch):
    configure(API_RATE=2)
    monkeypatch.setattr("time.monotonic", lambda: 30)

    def status(forwarded):
        return report("/a/", headers={"X-Forwarded-For": forwarded}).status_code

    assert [status(f"{forged}.0.0.1, 1.0.0.9") for forged in (2, 3, 4)] == [200, 200, 429]
    assert status("1.0.0.10") == 200


@pytest.fixture
def two_sites(learn, configure):
    configure(SITES=[ONE, OTHER])
    learn(
        [f"{ONE}/", f"{ONE}/a/", f"{ONE}/b/", f"{OTHER}/", f"{OTHER}/a/", f"{OTHER}/z/"],
        [[f"{ONE}/", f"{OTHER}/z/"]] * 9,
    )
    with recommender_enabled():
        yield


def test_each_site_has_its_own_tips(two_sites, client):
    assert sorted(urls(report("/a/", headers={"Origin": OTHER}))) == ["/", "/z/"]
    assert sorted(urls(report("/a/"))) == sorted(tip.url for tip in recommend([f"{ONE}/a/"])) == ["/", "/b/"]
    assert 'href="/z/"' in client.get("/a/", headers={"Host": "other.example"}).text
    assert 'href="/z/"' not in client.get("/a/", headers={"Host": "one.example"}).text


@pytest.mark.parametrize("origin", [OTHER, "http://other.example", f"{OTHER}.test", "null"])
def test_only_the_sites_get_cors(two_sites, client, origin):
    headers = {"Origin": origin}
    responses = [report("/a/", headers=headers), client.options(f"{API}views/", headers=headers)]
    responses.append(client.get(f"{API}tips/?url=/a/", headers=headers))
    assert {one.get("Access-Control-Allow-Origin") for one in responses} == {
        origin if origin == OTHER else None
    }
    assert responses[0].status_code == (200 if origin == OTHER else 403)
