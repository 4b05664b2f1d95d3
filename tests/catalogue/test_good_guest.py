import base64
import logging
import threading
import time
from collections import Counter
from datetime import date
from email.utils import formatdate

import httpx
import numpy as np
import pytest
from django.apps import apps
from django.core import checks
from django.db.models import F

from recommender_app.catalogue.crawling import rolling
from recommender_app.catalogue.pacing import seconds_asked
from recommender_app.engine.rollup import PAGE_ROW
from recommender_app.jobs.crawl import crawl as crawl_job
from recommender_app.models import Day, Fetch, Hold, Page
from recommender_app.progress import JobError
from tests.catalogue.scripted import (
    HOUR,
    article,
    asked,
    check,
    crawl,
    failed_crawl,
    fill,
    html,
    let_pass,
    redirect,
    titles,
)
from tests.helpers import run

MISSING = 404, {}, ""
NOINDEX = '<meta name="robots" content="noindex, nofollow">'


def test_site_that_bears_one_request_at_a_time(site):
    paths, busy = fill(site, shop=40), threading.Lock()
    usual = dict(site)
    site.clear()

    def answer(path):
        if not busy.acquire(blocking=False):
            return 500, {}, "database is locked"
        time.sleep(0.01)
        busy.release()
        return usual.get(path, MISSING)

    site.fallback = answer
    assert "slowed down" in run("recommender_crawl")
    assert set(titles()) == {"/", *paths}
    assert sum(status == 500 for _, status, _ in site.requests) <= 4


@pytest.mark.parametrize("code", [429, 503])
def test_retry_after_is_obeyed(site, code):
    moments = []

    def answer(path):
        moments.append(time.monotonic())
        return (code, {"Retry-After": "1"}, "") if len(moments) == 1 else html("Home")

    site.update({"/robots.txt": MISSING, "/sitemap.xml": MISSING})
    site.fallback = answer
    assert crawl() == {"/"}
    assert moments[1] - moments[0] >= 1


def test_long_retry_after_ends_the_crawl(site, configure):
    configure(CRAWL_THREADS=1)
    paths = fill(site, news=20)
    before = crawl()
    site[paths[2]] = 429, {"Retry-After": "3600"}, ""
    assert "a pause of 3,600 seconds" in failed_crawl()
    assert asked(site)[-1] == paths[2]
    assert set(titles()) == before


def test_retry_after_as_a_date_or_as_nonsense():
    assert 500 < seconds_asked(formatdate(time.time() + 600, usegmt=True)) <= 600
    assert [seconds_asked(text) for text in ("", "soon", "-5", formatdate(0))] == [0, 0, 0, 0]


def dated_sitemap(dates):
    entries = (f"<url><loc>{path}</loc><lastmod>{day}</lastmod></url>" for path, day in dates.items())
    return f"<urlset>{''.join(entries)}</urlset>"


@pytest.fixture
def large(site, monkeypatch):
    """A site of 500 pages that counts as large. Gives the `lastmod` of each."""
    monkeypatch.setattr(rolling, "SMALL_SITE", 100)
    dates = dict.fromkeys(fill(site, news=400, members=100), "2026-01-01")
    site["/sitemap.xml"] = dated_sitemap(dates)
    crawl()
    return dates


def hourly_update(site, hours=1):
    """The pages that it fetched."""
    let_pass(hours * HOUR - 60)
    site.requests.clear()
    crawl_job(rolling=True)
    return [path for path in asked(site) if path.endswith("/")]


def test_hourly_update_fetches_a_twentieth_and_each_page_daily(site, large):
    rounds = [hourly_update(site) for _ in range(30)]
    assert max(map(len, rounds)) <= 0.05 * len(large)
    for start in (0, 6):
        assert set(large) <= {path for paths in rounds[start : start + 24] for path in paths}
    assert len(titles()) == 501


def test_update_fetches_what_the_sitemap_says_is_new_or_changed(site, large):
    site.update({"/news/story-7/": html("Rewritten", body=article("7")), "/news/new/": html("New")})
    site["/sitemap.xml"] = dated_sitemap(large | {"/news/story-7/": "2026-02-01", "/news/new/": "2026-02-01"})
    assert len(hourly_update(site)) < 30
    assert {"Rewritten", "New"} <= set(titles().values())


def test_sitemap_that_dates_everything_now_is_not_believed(site, large):
    site["/sitemap.xml"] = dated_sitemap(dict.fromkeys(large, "2026-02-01"))
    assert len(hourly_update(site)) <= 25


def test_most_shown_tip_is_fetched_every_time(site, large):
    rows = np.zeros(2, PAGE_ROW)
    rows["page"] = [Page.objects.get(path=f"/news/story-{number}/").pk for number in (3, 9)]
    rows["shown"] = 1, 50
    totals = dict.fromkeys(["counted", "views", "sessions", "boxes", "clicks"], 0)
    Day.objects.create(date=date.today(), pages=rows.tobytes(), arms={}, **totals)
    assert Counter(path for _ in range(3) for path in hourly_update(site))["/news/story-9/"] == 3


def test_update_follows_up_a_section_that_went_private(site, large):
    site.update({path: (403, {}, "") for path in large if "members" in path})
    hourly_update(site)
    assert len(titles()) == 401


def test_update_sees_a_bad_moment_in_its_sample(site, large):
    site.update(dict.fromkeys(large, html("Back soon")))
    with pytest.raises(JobError, match="a maintenance page"):
        hourly_update(site)
    assert "Back soon" not in titles().values()


@pytest.mark.parametrize("has_sitemap", [True, False])
def test_updates_stay_small_during_a_long_hold(site, large, has_sitemap):
    def held_update(hours):
        Hold.objects.update(last_crawl=F("last_crawl") - hours * HOUR)
        with pytest.raises(JobError, match="a maintenance page"):
            hourly_update(site, hours)
        return len(asked(site))

    usual = dict(site)
    site.update(dict.fromkeys([*large, "/"] if has_sitemap else site, html("Back soon")))
    assert max(held_update(hours) for hours in (1, 5, 5, 5, 5, 1)) < 200
    site.update(usual)
    hourly_update(site)
    assert not Hold.objects.exists()
    assert len(titles()) == 501


def test_nightly_update_and_the_crawl_command_fetch_everything(site, large):
    assert len(hourly_update(site, hours=24)) == 501
    crawl()
    assert set(large) <= set(asked(site))


def test_update_is_rolling_only_on_a_large_site(site, monkeypatch):
    paths = fill(site, news=30)
    crawl()
    site.requests.clear()
    run("recommender_update")
    assert set(paths) <= set(asked(site))
    monkeypatch.setattr(rolling, "SMALL_SITE", 10)
    assert "were not due" in run("recommender_update")


@pytest.mark.parametrize(("header", "tag"), [({"X-Robots-Tag": "none"}, ""), ({}, NOINDEX)])
def test_staging_site_that_shuts_robots_out(site, configure, header, tag):
    basket = '<a rel="nofollow" href="/basket/add/">Buy</a>'
    site["/"] = 200, header, html("Home", "/a/", "/private/", head=tag, body=basket)
    site["/a/"] = 200, header | {"ETag": '"1"'}, html("A", head=tag)
    site.update({"/private/": (403, {}, ""), "/robots.txt": "User-agent: *\nDisallow: /"})
    assert "STAGING_PASSWORDS" in failed_crawl()
    configure(STAGING_PASSWORDS={site.origin: ""})
    assert crawl() == crawl() == {"/", "/a/"}
    assert "/basket/add/" not in asked(site)


def test_staging_site_keeps_out_what_it_marks_page_by_page(site, configure):
    configure(STAGING_PASSWORDS={site.origin: ""})
    site["/"] = 200, {"X-Robots-Tag": "noindex"}, html("Home", "/thanks/", "/drafts/")
    site.update({"/thanks/": html(head=NOINDEX), "/drafts/": html()})
    site["/robots.txt"] = "User-agent: *\nDisallow: /drafts/"
    assert crawl() == {"/"}


def test_staging_password_goes_to_the_site_and_nowhere_else(site, configure, caplog):
    caplog.set_level(logging.DEBUG)
    configure(STAGING_PASSWORDS={site.origin: "editor:s3cret:word"})
    encoded = base64.b64encode(b"editor:s3cret:word").decode()
    elsewhere = site.origin.replace("127.0.0.1", "localhost")
    site.update({"/": article("/", "/away/", "/broken/", f"{elsewhere}/linked/"), "/broken/": (500, {}, "")})
    site["/away/"] = site["/sitemap.xml"] = redirect(f"{elsewhere}/redirected/")
    output = run("recommender_crawl")
    check("/")
    sent = {(headers["Host"], headers["Authorization"]) for _, _, headers in site.requests}
    assert sent == {(site.origin.removeprefix("http://"), f"Basic {encoded}")}
    stored = [list(model.objects.values()) for model in apps.get_app_config("recommender_app").get_models()]
    for secret in ("s3cret", encoded):
        assert secret not in f"{output} {caplog.text} {stored}"


def test_wrong_staging_password_is_named_but_not_shown(site, configure):
    site.fallback = lambda path: (401, {}, "")
    configure(STAGING_PASSWORDS={site.origin: "editor:wrong"})
    assert "Check the name and password" in failed_crawl()
    configure(STAGING_PASSWORDS={site.origin: "s3cret"})
    messages = str(checks.run_checks())
    assert "STAGING_PASSWORDS" in messages
    assert "s3cret" not in messages


def test_our_requests_stay_out_of_the_log_and_the_sites_own_do_not(site, caplog):
    def lines():
        return [record.getMessage() for record in caplog.records if record.name.startswith("http")]

    def answer(path):
        logging.getLogger("httpx").info("In another thread")
        return MISSING

    fill(site, shop=3)
    site.fallback = answer
    caplog.set_level(logging.DEBUG)
    crawl()
    assert set(lines()) == {"In another thread"}
    httpx.get(site.origin, trust_env=False)
    assert {"httpx", "httpcore.http11"} <= {record.name for record in caplog.records}
    assert [line for line in lines() if site.origin in line]


def test_first_update_after_an_upgrade_reads_unchanged_pages_anew(site, monkeypatch):
    monkeypatch.setattr(rolling, "SMALL_SITE", 2)
    paths = fill(site, news=6)
    site["/basket/"], site["/"] = html("Basket"), article("/", "/basket/")
    site.update({path: (200, {"ETag": '"1"'}, site[path]) for path in ["/", "/basket/", *paths]})
    crawl()
    cards = Page.objects.order_by("pk").values_list("title", "summary", "unfit")
    understood = list(cards.all())
    Fetch.objects.all().delete()
    Page.objects.update(reading=b"", title="Blog", summary="", unfit="")
    crawl_job(rolling=True)
    assert list(cards.all()) == understood
