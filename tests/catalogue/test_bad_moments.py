from contextlib import suppress
from datetime import timedelta

import pytest
from django.db.models import F

from recommender_app.jobs.crawl import crawl as crawl_job
from recommender_app.models import Hold, Page, Status
from recommender_app.progress import JobError
from recommender_app.runtime.worker import worker
from tests.catalogue.scripted import (
    article,
    asked,
    check,
    crawl,
    failed_crawl,
    fill,
    html,
    redirect,
    sitemap,
    titles,
)
from tests.helpers import run

NOTICE = html("Back soon", body="<p>We are working on the site.</p>")
WALL = "<p>We and our partners use cookies. Do you agree?</p><button>Agree</button>"
FORBIDDEN, MISSING = (403, {}, ""), (404, {}, "")
# What the site answers to a path, and words of the likely cause.
MOMENTS = {
    "maintenance page": (lambda site, path: NOTICE, "a maintenance page"),
    "firewall": (lambda site, path: FORBIDDEN, "a firewall"),
    "nothing found": (lambda site, path: MISSING, "a broken deployment"),
    "cookie wall in place": (lambda site, path: html(f"About {path}", body=WALL), "a cookie wall"),
    "cookie wall elsewhere": (lambda site, path: redirect(f"/consent/?back={path}", 302), "a cookie wall"),
    "https": (lambda site, path: redirect(site.origin.replace("http", "https") + path), "http://"),
    "maintenance redirect": (
        lambda site, path: NOTICE if path == "/maintenance/" else redirect("/maintenance/", 302),
        "maintenance",
    ),
    "staging settings": (lambda site, path: (200, {"X-Robots-Tag": "noindex"}, article(path)), "staging"),
}
PRIVATE = {
    "forbidden": lambda path: FORBIDDEN,
    "login": lambda path: redirect(f"/login/?next={path}", 302),
    "deleted": lambda path: MISSING,
}


def begin(site, moment):
    """Returns a function that ends the bad moment."""
    usual, fallback = dict(site), site.fallback
    site.clear()
    site.fallback = lambda path: MOMENTS[moment][0](site, path)

    def end():
        site.update(usual)
        site.fallback = fallback

    return end


def refuse_after(site, requests, until=10**9):
    usual = dict(site)
    site.clear()
    site.requests.clear()
    site.fallback = lambda path: (
        FORBIDDEN if requests <= len(site.requests) < until else usual.get(path, MISSING)
    )


def everything():
    return list(Page.objects.order_by("pk").values())


@pytest.mark.parametrize("size", [1, 12])
@pytest.mark.parametrize("moment", MOMENTS)
def test_bad_moment_changes_nothing_and_its_cause_is_named(site, moment, size):
    fill(site, news=size, help=size)
    crawl()
    before, end = everything(), begin(site, moment)
    assert MOMENTS[moment][1] in failed_crawl().partition("likely cause is")[2]
    assert everything() == before
    end()
    assert "0 addresses new or changed" in run("recommender_crawl")
    assert not Hold.objects.exists()


@pytest.mark.parametrize("moment", MOMENTS)
def test_check_between_crawls_does_not_believe_a_bad_moment(site, moment):
    paths = fill(site, news=6, help=6)
    crawl()
    before = everything()
    begin(site, moment)
    check(paths[0])
    check(*paths[-3:])
    assert everything() == before


@pytest.mark.parametrize("moment", MOMENTS)
def test_bad_moment_that_spares_the_home_page_and_the_sitemap(site, moment):
    paths = fill(site, news=6, help=6)
    crawl()
    before, spared = everything(), {path: site[path] for path in ("/", "/sitemap.xml")}
    begin(site, moment)
    site.update(spared)
    check(paths[0])
    assert "held back" in failed_crawl()
    assert everything() == before


def test_check_does_not_believe_a_bad_moment_that_ends_at_once(site):
    path, *_ = fill(site, news=6)
    crawl()
    before, answers = everything(), iter([redirect("/", 302), site.pop(path)])
    site.fallback = lambda asked: next(answers) if asked == path else MISSING
    check(path)
    assert everything() == before


def test_notice_on_most_pages_of_a_tiny_site(site):
    paths = fill(site, news=3)
    crawl()
    site.update(dict.fromkeys(paths, NOTICE))
    assert "a maintenance page" in failed_crawl()
    assert "Back soon" not in titles().values()


@pytest.mark.parametrize(("pages", "until"), [(100, 10**9), (36, 10**9), (100, 50)])
def test_firewall_that_closes_during_the_crawl(site, pages, until):
    fill(site, news=pages)
    before = crawl()
    refuse_after(site, 30, until)
    assert "a firewall that limits requests" in failed_crawl()
    assert set(titles()) == before


def test_first_crawl_says_that_a_firewall_cut_it_short(site):
    fill(site, news=60)
    refuse_after(site, 30)
    assert "A firewall that limits requests" in run("recommender_crawl")


def test_crawl_does_not_go_on_knocking_at_a_firewall(site):
    fill(site, news=500)
    before = crawl()
    refuse_after(site, 10)  # so early that it looks like a section that went private
    assert "a firewall that limits requests" in failed_crawl()
    assert len(asked(site)) < 450
    assert set(titles()) == before


def test_large_site_that_went_private_for_good_can_be_accepted(site):
    fill(site, news=250)
    crawl()
    begin(site, "firewall")
    assert "a new password" in failed_crawl()
    Hold.objects.update(is_accepted=True)
    assert "No page was found" in failed_crawl()
    assert not titles()


@pytest.fixture
def held(site):
    """A site that has really deleted most of its pages. Gives those that are left."""
    paths = fill(site, news=10, help=10)
    crawl()
    site.update(dict.fromkeys([*paths[:7], *paths[-7:]], MISSING))
    assert "14 of 21 pages" in failed_crawl()
    return {"/", *paths[7:-7]}


def test_change_is_applied_when_it_is_accepted(held):
    run("recommender_crawl", "--accept")
    assert set(titles()) == held
    assert not Hold.objects.exists()


def test_change_is_applied_when_it_has_lasted(held):
    Hold.objects.update(since=F("since") - timedelta(hours=12))
    failed_crawl()
    Hold.objects.update(since=F("since") - timedelta(hours=12))
    assert crawl() == held


@pytest.mark.parametrize("moment", MOMENTS)
@pytest.mark.parametrize("is_well_by_day", [True, False])
def test_nightly_bad_moment_has_lasted_only_if_it_went_on_by_day(site, moment, is_well_by_day):
    fill(site, news=6, help=6)
    crawl()
    before, end = everything(), begin(site, moment)
    failed_crawl()
    if is_well_by_day:
        end()
    rechecks = worker().rechecks
    rechecks.hold_period -= 1
    rechecks.check_holds()
    Hold.objects.update(since=F("since") - timedelta(days=1))
    begin(site, moment)
    with suppress(JobError):
        crawl_job()
    assert (everything() == before) == is_well_by_day


def test_accepting_one_change_does_not_accept_another(site, held):
    Hold.objects.update(is_accepted=True)
    begin(site, "maintenance page")
    assert "a maintenance page" in failed_crawl()
    assert "a maintenance page" in failed_crawl()
    assert len(titles()) == 21


def test_page_that_goes_private_leaves_during_a_hold(site, held):
    site["/news/story-8/"] = FORBIDDEN
    failed_crawl()
    assert len(titles()) == 20
    assert "/news/story-8/" not in titles()


@pytest.mark.parametrize("way", PRIVATE)
def test_page_and_section_that_go_private_leave_at_once(site, way):
    paths = fill(site, members=30, news=10)
    crawl()
    site.update({path: PRIVATE[way](path) for path in paths[:31]})
    check(paths[0])
    assert set(titles()) == {"/", *paths[1:]}
    assert crawl() == {"/", *paths[31:]}


def test_page_leaves_although_another_section_went_private_unseen(site):
    paths = fill(site, news=6, members=20)
    crawl()
    site.update(dict.fromkeys([paths[0], *paths[6:]], FORBIDDEN))
    check(paths[0])
    assert paths[0] not in titles()


def pages_during_crawl(fetched):
    seen = {}

    def note(stage, done, total):
        if stage == "Crawling" and done == fetched and not seen:
            seen.update(titles())

    crawl_job(note)
    return set(seen)


def test_page_that_is_gone_does_not_wait_for_the_end_of_a_long_crawl(site):
    paths = fill(site, news=250)
    crawl()
    site[paths[0]] = FORBIDDEN
    assert pages_during_crawl(240) == {"/", *paths[1:]}


@pytest.mark.parametrize("is_listed", [True, False])
def test_section_that_went_private_does_not_wait_for_the_end_of_a_long_crawl(site, is_listed):
    paths = fill(site, members=210, news=20)
    crawl()
    site.update({path: PRIVATE["login"](path) for path in paths[:210]})
    if not is_listed:
        site["/sitemap.xml"] = sitemap(*paths[210:])
    assert len(pages_during_crawl(230)) <= 32  # all but the first batch


def test_long_crawl_that_will_be_held_back_lets_nothing_leave_early(site):
    paths = fill(site, news=120, help=120)
    crawl()
    before, witnesses = everything(), Page.objects.order_by("key").values_list("path", flat=True)[:6]
    site.update(dict.fromkeys({*paths[::3], *paths[1::3]} - set(witnesses), MISSING))
    assert "held back" in failed_crawl()
    assert everything() == before


def test_new_design_and_new_addresses_are_no_bad_moment(site):
    paths = fill(site, news=12)
    crawl()
    site.update({path: article(path + "rewritten") for path in paths})
    assert "12 addresses new or changed" in run("recommender_crawl")
    site.update(
        {f"/new{path}": site[path] for path in paths} | {path: redirect(f"/new{path}") for path in paths}
    )
    assert crawl() == {"/", *(f"/new{path}" for path in paths)}


def test_sitemap_that_has_lost_its_pages(site):
    fill(site, news=12)
    crawl()
    site["/sitemap.xml"] = sitemap()
    assert "a missing sitemap" in failed_crawl()
    assert Page.objects.filter(status=Status.PUBLIC).count() == 13
