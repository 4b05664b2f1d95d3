"""What the admin says about the crawl, and what an editor can do about it."""

import pytest
from django.apps import apps

from recommender_app import withdraw
from recommender_app.models import Block, Hold, Page, Push
from recommender_app.reports.explaining import explain
from tests.admin.conftest import ADMIN, id_of
from tests.catalogue.scripted import article, crawl, failed_crawl, fill, html, redirect, sitemap, tips, titles
from tests.helpers import run

NO_TIP = '<meta name="kijkook:tip" content="no">'
ANSWERS = {
    "/a/?utm_source=mail#top": "This page can be a tip.",
    "/thanks/": "not fit to be one, since it is marked as no tip by the site",
    "/withdrawn/": "not a tip: blocked.",
    "/offers/one/": "blocked by /offers/*",
    "/everywhere/": "Every page links to this one",
    "/old/": "redirects to another page. It counts as /a/. This page can be a tip.",
    "/secret/noindex/": "marked noindex",
    "/secret/robots/": "disallowed by robots.txt",
    "/secret/login/": "asks for a login",
    "/secret/paid/": "refused by the site",
    "/secret/missing/": "not found",
    "/secret/broken/": "the site gave no answer",
    "/secret/excluded/": "matches the EXCLUDE setting",
    "/secret/file.pdf": "not an HTML page",
    "/secret/unlinked/": "the crawl has not reached it",
    "https://elsewhere.example/a/": "it is not on your site",
    "www.elsewhere.example/a/": "it is not on your site",
    "http://[": "it is not on your site",
    "/" + "long" * 2000: "no address that a page can have",
}


@pytest.fixture
def varied(site, configure):
    configure(EXCLUDE=["excluded"])
    menu = '<nav><a href="/everywhere/">Contact</a></nav>'
    pages = {path: article(path) for path in ("/", "/a/", "/withdrawn/", "/offers/one/", "/everywhere/")}
    pages["/thanks/"] = article("/thanks/", head=NO_TIP)
    site.update({path: page + menu for path, page in pages.items()})
    site.update(
        {
            "/old/": redirect("/a/"),
            "/secret/noindex/": html(head='<meta name="robots" content="noindex">'),
            "/secret/login/": (403, {}, ""),
            "/secret/paid/": (402, {}, ""),
            "/secret/broken/": (500, {}, ""),
        }
    )
    site["/sitemap.xml"] = sitemap(*site, "/secret/robots/", "/secret/missing/")
    site["/robots.txt"] = "User-agent: *\nDisallow: /secret/robots/"
    withdraw("/withdrawn/")
    Block.objects.create(pattern="/offers/*")
    run("recommender_update")
    return site


@pytest.mark.parametrize("screen", ["page/", "preview/"])
def test_any_address_gets_an_answer_and_no_private_one_is_stored(admin_client, varied, screen):
    varied.requests.clear()
    for address, answer in ANSWERS.items():
        assert answer in admin_client.get(ADMIN + screen, {"q": address}).text, address[:50]
    assert "This address" not in admin_client.get(ADMIN + screen, {"q": "roses"}).text
    stored = [list(model.objects.values()) for model in apps.get_app_config("recommender_app").get_models()]
    assert "secret" not in str(stored)
    assert not varied.requests


def test_address_as_a_browser_shows_it(varied):
    for pasted in (f" {varied.origin}/a/ ", f"{varied.origin.removeprefix('http://')}/a/"):
        assert explain(pasted).page.path == "/a/"


def test_answer_before_the_first_crawl_and_the_first_rebuild(site):
    assert "has not been crawled yet" in explain("/").text
    fill(site, news=1)
    crawl()
    assert "until the next rebuild" in explain("/").text


def test_push_overrules_what_is_unfit(varied):
    Push.objects.create(page_id=id_of("/thanks/"))
    assert "can be a tip" in explain("/thanks/").text


def test_editor_overrules_the_crawl_and_hands_the_choice_back(admin_client, varied):
    screen = f"{ADMIN}page/{id_of('/thanks/')}/change/"
    assert "marked as no tip by the site" in admin_client.get(screen).text
    assert "/thanks/" not in tips("/a/")
    admin_client.post(screen, {"do": "choose", "may_be_tip": "true"})
    assert "/thanks/" in tips("/a/")
    run("recommender_update")
    assert "/thanks/" in tips("/a/")
    admin_client.post(screen, {"do": "choose", "may_be_tip": "unknown"})
    assert "/thanks/" not in tips("/a/")
    admin_client.post(f"{ADMIN}page/{id_of('/a/')}/change/", {"do": "choose", "may_be_tip": "false"})
    assert "/a/" not in tips("/")
    assert "switched off by an editor" in explain("/a/").text


@pytest.fixture
def accept(site):
    """A crawl is held back. Gives the address and the form of the button that accepts it."""
    paths = fill(site, news=10, help=10)
    crawl()
    site.update(dict.fromkeys([*paths[:7], *paths[-7:]], (404, {}, "")))
    failed_crawl()
    return f"{ADMIN}job/accept/{Hold.objects.get().pk}/", {"harm": "not-found"}


@pytest.mark.parametrize("screen", ["job/", "overview/"])
def test_editor_reads_why_a_crawl_is_held_back_and_accepts_it(staff_who_may, accept, screen):
    editor = staff_who_may("view_job", "view_overview", "change_page")
    text = editor.get(ADMIN + screen).text
    assert "They are not found. The likely cause is a broken deployment" in text
    assert f'action="{accept[0]}"' in text
    editor.post(*accept)
    assert len(titles()) == 7
    assert accept[0] not in editor.get(ADMIN + screen).text


def test_accepting_takes_a_permission_and_the_change_that_was_read(staff_who_may, accept):
    runner = staff_who_may("view_job", "add_job")
    assert accept[0] not in runner.get(f"{ADMIN}job/").text
    assert runner.post(*accept).status_code == 403
    staff_who_may("change_page").post(accept[0], {"harm": "replaced"})
    assert not Hold.objects.get().is_accepted
    assert Page.objects.exclude(title="").count() == 21
