"""Addresses that are one page, and the ways in which pages are found."""

import pytest

from recommender_app import recommend
from recommender_app.models import Page
from tests.catalogue.scripted import article, check, crawl, html, redirect, sitemap, tips, titles
from tests.helpers import run

SPELLINGS = ["/a", "/a/", "/a//", "/a/index.html"]


def test_spellings_of_one_page_are_one_entry(site):
    site.update(dict.fromkeys(SPELLINGS, article("/a/")) | {"/b/": article("/b/"), "/c/": article("/c/")})
    site["/"] = site["/index.html"] = html("Home", *SPELLINGS, "/b/", "/c/", "/index.html")
    run("recommender_update")
    assert set(titles()) == {"/", "/a/", "/b/", "/c/"}
    for spelling in SPELLINGS:
        assert sorted(tips(spelling)) == ["/b/", "/c/"]
    assert "0 addresses new or changed" in run("recommender_crawl")


def test_spellings_with_other_content_are_other_pages(site):
    site.update({"/": html("Home", "/a", "/a/"), "/a": article("one"), "/a/": article("other")})
    assert crawl() == {"/", "/a", "/a/"}


def test_page_keeps_its_address_when_another_spelling_turns_up(site):
    site.update(dict.fromkeys(SPELLINGS, article("/a/")) | {"/": html("Home", "/a/index.html")})
    crawl()
    check("/a")
    site["/"] = html("Home", "/a/")
    assert crawl() == crawl() == {"/", "/a/index.html"}
    assert Page.objects.get(path="/a/index.html").aliases.count() == 2


def test_home_page_that_only_refreshes_to_a_language(site):
    site["/"] = '<meta http-equiv="Refresh" content="0; URL=/en/">'
    site.update(
        {"/en/": article("/en/", "roses/", "bread/")} | {f"/en/{n}/": article(n) for n in ("roses", "bread")}
    )
    run("recommender_update")
    assert set(titles()) == {"/en/", "/en/roses/", "/en/bread/"}
    assert "/en/bread/" in [tip.url for tip in recommend(["/en/roses/"])]


def test_page_that_refreshes_after_a_while_is_a_page(site):
    site.update({"/": html("Home", head='<meta http-equiv="refresh" content="300; url=/a/">'), "/a/": html()})
    assert crawl() == {"/"}


def test_canonical_header_makes_an_alias(site):
    link = f'</style.css>; rel=preload, <{site.origin}/a/>; rel="canonical"'
    site.update({"/": html("Home", "/print/"), "/print/": (200, {"Link": link}, html()), "/a/": html("A")})
    assert crawl() == {"/", "/a/"}
    assert Page.objects.get(path="/a/").aliases.count() == 1


def test_translations_are_found_by_hreflang(site):
    site["/"] = html("Home", head='<link rel="alternate" hreflang="de" href="/de/">')
    site["/sitemap.xml"] = (
        '<urlset xmlns:xhtml="http://www.w3.org/1999/xhtml"><url><loc>https://example.com/</loc>'
        '<xhtml:link rel="alternate" hreflang="fr" href="https://example.com/fr/"/></url></urlset>'
    )
    site.update({"/de/": html("Start", lang="de"), "/fr/": html("Accueil", lang="fr")})
    assert crawl() == {"/", "/de/", "/fr/"}


@pytest.mark.parametrize(
    "listing",
    [
        "\ufeffhttps://example.com/a/\r\n\r\nhttps://example.com/b/\r\n",
        "<rss><channel><link>https://example.com/c/</link><item><link>https://example.com/a/</link></item>"
        "<item><title>B</title><link>https://example.com/b/</link></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="https://example.com/a/"/></entry>'
        '<entry><link rel="edit" href="/c/"/><link rel="alternate" href="/b/"/></entry></feed>',
    ],
    ids=["text", "rss", "atom"],
)
def test_sitemaps_in_other_formats(site, listing):
    site.update({"/robots.txt": f"Sitemap: {site.origin}/list", "/list": listing})
    site.update({path: article(path) for path in ("/", "/a/", "/b/", "/c/")})
    assert crawl() == {"/", "/a/", "/b/"}


def test_sitemap_that_redirects_off_the_site_is_reported_and_drops_no_page(site):
    site.update({"/": html("Home"), "/a/": html("A"), "/sitemap.xml": sitemap("/a/")})
    crawl()
    elsewhere = site.origin.replace("127.0.0.1", "localhost")
    site["/sitemap.xml"] = redirect(f"{elsewhere}/map.xml")
    assert f"/sitemap.xml redirects to {elsewhere}/map.xml" in run("recommender_crawl")
    assert set(titles()) == {"/", "/a/"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("title", "Another"),
        ("summary", "What it is about."),
        ("image", "/picture.jpg"),
        ("date", "2026-05-01"),
        ("section", "Garden"),
        ("price", "5"),
        ("tip", "no"),
    ],
)
def test_version_rises_when_the_card_changes(site, name, value):
    site["/"] = article("/")
    crawl()
    before = Page.objects.get().version
    crawl()
    assert Page.objects.get().version == before
    site["/"] = article("/", head=f'<meta name="kijkook:{name}" content="{value}">')
    crawl()
    assert Page.objects.get().version > before
