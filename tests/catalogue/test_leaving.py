"""Single addresses that refuse, fail or lead astray."""

import threading

import httpx
import pytest

from recommender_app import restore, withdraw
from recommender_app.catalogue.addresses import parse
from recommender_app.catalogue.crawling import witnesses
from recommender_app.models import Page, Status
from recommender_app.runtime import rechecks
from recommender_app.runtime.worker import worker
from tests.catalogue.scripted import (
    HOUR,
    article,
    asked,
    check,
    crawl,
    fill,
    html,
    let_pass,
    redirect,
    titles,
)
from tests.helpers import run


def blocked():
    return set(Page.objects.filter(withdrawn=True, status=Status.PUBLIC).values_list("path", flat=True))


@pytest.mark.parametrize("code", [400, 402, 405, 406, 451])
def test_page_that_is_refused_leaves(site, code):
    first, second, *rest = fill(site, news=4)
    crawl()
    site[first] = site[second] = code, {}, ""
    check(first)
    assert set(titles()) == {"/", second, *rest}
    assert crawl() == {"/", *rest}


def test_page_that_has_failed_for_days_leaves_until_it_answers(site):
    path, *_ = fill(site, news=4)
    before, site[path] = crawl(), (500, {}, "")
    for _ in range(2):
        assert crawl() == before
        let_pass(40 * HOUR)
    assert crawl() == before - {path}
    site[path] = article(path)
    assert crawl() == before


def test_one_good_answer_starts_the_days_anew(site):
    path, *_ = fill(site, news=4)
    for answer in (article(path), (500, {}, ""), article(path), (500, {}, "")):
        site[path] = answer
        assert path in crawl()
        let_pass(48 * HOUR)


@pytest.mark.parametrize("code", [405, 500])
def test_sixty_broken_links_do_not_end_the_crawl(site, code):
    buttons = [f"/vote/{number}/" for number in range(60)]
    site.update(dict.fromkeys(buttons, (code, {}, "")))
    site.update({"/": html("Home", *buttons, "/a/"), "/a/": html("A", "/b/"), "/b/": html("B")})
    assert crawl() == {"/", "/a/", "/b/"}


def test_nofollow_link_is_not_fetched(site):
    site["/"] = html("Home", body='<a rel="noopener NOFOLLOW" href="/basket/add/?p=12">Buy</a>')
    crawl()
    assert not [path for path in asked(site) if "basket" in path]


@pytest.fixture
def trapped(site, configure):
    """Endless facets under /shop/, and a chain of eight articles."""
    configure(CRAWL_LIMIT=60)
    chain = [f"/news/story-{number}/" for number in range(8)]
    site.update({path: article(path, *chain[number + 1 :][:1]) for number, path in enumerate(chain)})
    site["/"] = html("Home", "/shop/", chain[0])
    site.fallback = lambda path: article(path, "a/", "b/", "c/") if "/shop/" in path else (404, {}, "")
    return chain


def test_trap_leaves_room_for_the_rest_of_the_site(trapped):
    assert "Most lie in /shop/" in run("recommender_crawl")
    assert set(trapped) <= set(titles())
    assert len(titles()) == 60


def test_trap_does_not_keep_pages_from_coming_and_going(site, trapped):
    crawl()
    site.update(
        {trapped[-2]: article(trapped[-2], "/news/new/"), "/news/new/": html(), trapped[-1]: (403, {}, "")}
    )
    pages = crawl()
    assert "/news/new/" in pages
    assert trapped[-1] not in pages
    assert len(crawl() | crawl()) <= 66


@pytest.mark.parametrize("target", ["/news/story-1/", "/sold-out/"])
def test_withdrawal_does_not_spread_through_a_temporary_redirect(site, target):
    path, *_ = fill(site, news=4)
    crawl()
    withdraw(path)
    site.update({path: redirect(target, 302), "/sold-out/": html("Sold out")})
    crawl()
    withdraw(path)
    assert blocked() == set()
    site[path] = article(path)
    crawl()
    assert blocked() == {path}


def test_withdrawal_does_not_spread_back_through_a_temporary_redirect(site):
    path, target, *_ = fill(site, news=4)
    crawl()
    site[path] = redirect(target, 302)
    crawl()
    withdraw(target)
    site[path] = article(path)
    crawl()
    assert blocked() == {target}


def test_withdrawal_follows_the_very_same_page_through_a_temporary_redirect(site):
    path, *_ = fill(site, news=4)
    crawl()
    withdraw(path)
    site.update({"/moved/": site[path], path: redirect("/moved/", 302)})
    crawl()
    assert blocked() == {"/moved/"}
    restore("/moved/")
    crawl()
    assert blocked() == set()


def test_check_fetches_on_the_calling_thread(site, monkeypatch):
    """Python joins a pool's threads at exit, so a web worker with one would wait for a slow page."""
    paths = fill(site, news=4)
    crawl()
    site[paths[0]], threads, send = (404, {}, ""), set(), httpx.Client.send

    def noting(*args, **kwargs):
        threads.add(threading.current_thread())
        return send(*args, **kwargs)

    monkeypatch.setattr(httpx.Client, "send", noting)
    check(*paths)
    assert paths[0] not in titles()
    assert threads == {threading.current_thread()}


def test_long_list_of_changed_pages_makes_way_for_suspects_and_is_finished(site, monkeypatch):
    monkeypatch.setattr(rechecks, "REFRESHING_SECONDS", 0)
    paths, ours = fill(site, news=3), worker().rechecks
    ours.expect([parse(path) for path in paths])
    counts = []
    while ours.check_refreshes():
        counts.append(len(titles()))
    assert counts == [1, 2, 3]


def test_slow_site_does_not_keep_a_private_page_in(site, monkeypatch):
    monkeypatch.setattr(witnesses, "WITNESS_SECONDS", 0.1)
    path, *_ = fill(site, news=4)
    crawl()
    site.clear()
    site.update({"/robots.txt": (404, {}, ""), path: (403, {}, "")})
    released = threading.Event()
    site.fallback = lambda path: released.wait(10) and article(path)
    check(path)
    released.set()
    assert path not in titles()


def test_check_believes_nothing_while_the_other_pages_fail(site):
    path, *_ = fill(site, news=4)
    before = crawl()
    site.update(dict.fromkeys(before, (502, {}, "")) | {path: (404, {}, "")})
    check(path)
    assert set(titles()) == before


@pytest.mark.parametrize("target", ["/login/", "/blog/leaflet.pdf"])
@pytest.mark.parametrize("look", [check, lambda path: crawl()], ids=["check", "crawl"])
def test_page_that_redirects_to_what_is_not_crawled_leaves(site, configure, target, look):
    configure(SITES=[site.origin + "/blog/"])
    path, *_ = fill(site, blog=4)
    site.update({"/blog/": article("/blog/"), "/blog/sitemap.xml": site["/sitemap.xml"]})
    before = crawl()
    site[path] = redirect(target, 302)
    look(path)
    assert set(titles()) == before - {path}


def test_page_of_a_full_catalogue_that_redirects_to_a_login_leaves(site, configure):
    configure(CRAWL_LIMIT=5)
    path, *_ = fill(site, news=4)
    before = crawl()
    site.update({path: redirect("/login/", 302), "/login/": html(body="<input type=password>")})
    assert crawl() == before - {path}
