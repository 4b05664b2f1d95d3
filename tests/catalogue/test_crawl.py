import gzip

import pytest
from django.core.management import CommandError

from recommender_app import recommend, restore, withdraw
from recommender_app.catalogue import store
from recommender_app.catalogue.addresses import parse
from recommender_app.catalogue.crawling.walk import DEEPEST
from recommender_app.models import Page, Push, State, Status
from tests.catalogue.scripted import crawl, html, redirect, sitemap, tips
from tests.helpers import run, write_pages, write_sessions

NOINDEX = html("Secret", head='<meta name="ROBOTS" content="NOINDEX, follow">')
NOT_PUBLIC = {
    "basic auth": (401, {"WWW-Authenticate": "Basic"}, html("Secret")),
    "forbidden": (403, {}, html("Secret")),
    "deleted": (410, {}, html("Secret")),
    "login redirect": redirect("/login/?next=/secret/", 302),
    "single sign-on": redirect("/a/?return=/secret/", 302),
    "password prompt": html("Secret", body='<form><input type="PASSWORD"></form>'),
    "noindex": NOINDEX,
    "noindex header": (200, {"X-Robots-Tag": "noarchive, noindex"}, html("Secret")),
    "not html": (200, {"Content-Type": "application/json"}, '"Secret"'),
    "other host": redirect("http://localhost:1/"),
    "loop": redirect("/secret/"),
}


@pytest.fixture
def small(site):
    site.update({"/": html("Home"), "/a/": html("A"), "/secret/": html("Secret")})
    site["/sitemap.xml"] = sitemap("/a/", "/secret/")
    site["/login/?next=/secret/"] = site["/login/"] = NOT_PUBLIC["password prompt"]
    return site


def test_pages_come_from_links_and_every_kind_of_sitemap(site):
    site["/robots.txt"] = f"Sitemap: {site.origin}/index.xml"
    site["/index.xml"] = sitemap("/part.xml.gz", "/index.xml", kind="sitemap")
    site["/part.xml.gz"] = (
        200,
        {"Content-Type": "application/gzip"},
        gzip.compress(sitemap("/listed/").encode()),
    )
    site.update(
        {
            "/": html("Home", "a/?utm_source=x#top"),
            "/a/": html("A", "../b/"),
            "/b/": html(),
            "/listed/": html(),
        }
    )
    assert crawl() == {"/", "/a/", "/b/", "/listed/"}


def test_page_is_read_without_its_menus_and_our_box(site):
    site["/"] = html("Home", "/oorzaken/trap/")
    site["/oorzaken/trap/"] = (
        '<html lang="nl-NL"><title>Site | De trap</title><nav><a href="/menu/">Menu</a></nav>'
        '<main><h1>De trap</h1><script>code()</script><p>Een <a href="/">leuning</a> helpt.</p>'
        '<div class="recommender-slot"><a href="/tip/">Tip</a></div></main><footer>Voet</footer>'
    )
    crawl()
    page = Page.objects.get(path="/oorzaken/trap/")
    assert (page.title, page.language, page.section) == ("De trap", "nl-nl", "oorzaken")
    assert page.text == "De trap Een leuning helpt."
    assert store.link_keys(page.links).tolist() == [parse("/").key]
    assert store.link_keys(page.menu_links).tolist() == [parse("/menu/").key]


@pytest.mark.parametrize("header", ["text/html", "text/html; charset=windows-1252"])
def test_page_in_another_encoding(site, header):
    site["/"] = (
        200,
        {"Content-Type": header},
        html("Café", head='<meta charset="windows-1252">').encode("cp1252"),
    )
    crawl()
    assert Page.objects.get().title == "Café"


def test_login_form_in_the_header_does_not_hide_a_page(site):
    site["/"] = '<title>Home</title><header><form><input type="password"></form></header><p>Welcome</p>'
    assert crawl() == {"/"}


@pytest.mark.parametrize("kind", NOT_PUBLIC)
def test_what_is_not_public_is_in_no_table(small, kind):
    small["/"] = html("Home", "/secret/")
    small["/secret/"] = NOT_PUBLIC[kind]
    assert crawl() == {"/", "/a/"}
    assert "secret" not in str(list(Page.objects.values())).lower()


@pytest.mark.parametrize("kind", NOT_PUBLIC)
def test_page_that_stops_being_public_leaves_boxes_and_pushes_without_a_rebuild(small, kind):
    crawl()
    run("recommender_rebuild")
    Push.objects.create(page=Page.objects.get(path="/secret/"))
    assert tips("/a/") == ["/secret/", "/"]
    small["/secret/"] = NOT_PUBLIC[kind]
    crawl()
    assert tips("/a/") == ["/"]
    assert Page.objects.get(path="/secret/").title == ""


def test_robots_txt_and_exclude_keep_pages_unfetched(small, configure):
    small["/robots.txt"] = "User-agent: *\nDisallow: /sec*/"
    configure(EXCLUDE=["^/a/"])
    assert crawl() == {"/"}
    assert not {"/a/", "/secret/"} & {path for path, _, _ in small.requests}


def test_crawl_sends_no_cookies(small):
    small["/"] = small["/robots.txt"] = 200, {"Set-Cookie": "member=1; Path=/"}, html("Home")
    crawl()
    assert not any(headers["Cookie"] for _, _, headers in small.requests)


@pytest.mark.parametrize("failing", [None, ["/"], ["/sitemap.xml"], ["/a/"], ["/", "/sitemap.xml"]])
def test_catalogue_keeps_its_pages_while_the_site_answers_503(small, failing):
    small.update({"/": html("Home", "/b/"), "/a/": html("A", "/c/"), "/b/": html(), "/c/": html()})
    before = crawl()
    small.update(dict.fromkeys(failing or [*small, "/robots.txt"], (503, {}, "")))
    try:
        output = run("recommender_crawl")
    except CommandError as error:
        output = str(error)
    assert "503" in output
    assert set(Page.objects.filter(status=Status.PUBLIC).values_list("path", flat=True)) == before


def test_endless_calendar_ends_at_the_depth_limit(site):
    site["/"] = html("Home", "/month/1/")
    site.fallback = lambda path: (
        html("Month", f"/month/{int(path[7:-1]) + 1}/") if "month" in path else (404, {}, "")
    )
    assert f"limit of {DEEPEST} links" in run("recommender_crawl")
    assert Page.objects.count() == DEEPEST + 1


def test_facets_end_at_the_crawl_limit(site, configure):
    configure(CRAWL_LIMIT=40)
    site.fallback = lambda path: html("Facet", "red/", "blue/", "?sort=up", "?sort=down")
    assert "CRAWL_LIMIT" in run("recommender_crawl")
    assert Page.objects.count() == 40


def test_crawl_stays_on_the_site(site):
    elsewhere = site.origin.replace("127.0.0.1", "localhost")
    site["/"] = html("Home", f"{elsewhere}/linked/", "/away/")
    site["/away/"] = redirect(f"{elsewhere}/redirected/")
    site["/robots.txt"] = f"Sitemap: {elsewhere}/map.xml"
    assert crawl() == {"/"}
    assert {headers["Host"] for _, _, headers in site.requests} == {site.origin.removeprefix("http://")}


@pytest.mark.parametrize("move", [redirect("/new/"), html("Old", head='<link rel="canonical" href="/new/">')])
def test_moved_page_keeps_its_history(small, tmp_path, move):
    small.update({"/sitemap.xml": sitemap("/a/", "/old/", "/secret/"), "/old/": html("Old")})
    crawl()
    run("recommender_import", write_sessions(tmp_path / "views.csv", [["/old/"], ["/old/", "/secret/"]]))
    small.update({"/sitemap.xml": sitemap("/a/", "/new/", "/secret/"), "/old/": move, "/new/": html("New")})
    assert "/old/" not in crawl()
    run("recommender_rebuild")
    assert tips("/a/") == ["/new/", "/secret/", "/"]
    assert tips("/old/") == tips("/new/")


def test_canonical_link_to_nowhere_is_ignored(site):
    site["/"] = html("Home", head='<link rel="canonical" href="/missing/">')
    assert crawl() == {"/"}


def test_unlinked_page_goes_but_an_imported_one_stays_while_it_answers(small, tmp_path):
    small["/imported/"] = html()
    run("recommender_import", "--pages", write_pages(tmp_path / "pages.jsonl", ["/imported/", "/dead/"]))
    assert crawl() == {"/", "/a/", "/secret/", "/imported/"}
    small["/sitemap.xml"] = sitemap("/a/")
    assert crawl() == {"/", "/a/", "/imported/"}


def test_second_crawl_of_an_unchanged_site_downloads_no_page_and_changes_nothing(site):
    site["/"] = 200, {"ETag": '"1"'}, html("Home", "/a/")
    site["/a/"] = 200, {"ETag": '"2"'}, html("A", "/")
    crawl()
    site.requests.clear()
    assert "2 public pages, 0 addresses new or changed" in run("recommender_crawl")
    assert [status for path, status, _ in site.requests if path in site] == [304, 304]


def test_page_that_became_public_is_found_behind_an_unchanged_page(site):
    site.update({"/": (200, {"ETag": '"1"'}, html("Home", "/a/")), "/a/": NOINDEX})
    assert crawl() == {"/"}
    site["/a/"] = html()
    assert crawl() == {"/", "/a/"}


def test_slow_crawl_does_not_bring_back_a_page_found_gone_meanwhile(small):
    crawl()
    address, started = parse("/secret/"), State.read().version
    store.save(address.site, [store.Finding(address, Status.PRIVATE)])
    store.save(address.site, [store.Finding(address, Status.PUBLIC, store.Content("Secret"))], since=started)
    assert Page.objects.get(path="/secret/").status == Status.PRIVATE


def test_languages_are_filtered_before_picking(site, tmp_path):
    paths = [f"/{language}/{name}/" for language in ("en", "nl") for name in "xyzw"]
    site.update({path: html(path, lang=path[1:3]) for path in paths} | {"/sitemap.xml": sitemap(*paths)})
    crawl()
    run("recommender_import", write_sessions(tmp_path / "views.csv", [[*paths[:4], "/nl/x/"]] * 3))
    run("recommender_rebuild")
    assert sorted(tips("/nl/x/")) == ["/nl/w/", "/nl/y/", "/nl/z/"]


def test_site_mounted_under_a_prefix(site, configure):
    configure(SITES=[f"{site.origin}/app/"])
    site.update({"/app/": html("Home", "a/", "/other/"), "/app/a/": html(), "/other/": html()})
    assert crawl() == {"/app/", "/app/a/"}


def test_crawl_through_an_inner_address(site, configure):
    configure(SITES=["https://www.example.org"], CRAWL_VIA={"https://www.example.org": site.origin})
    site.update({"/": html("Home", "https://www.example.org/a/"), "/a/": html()})
    assert crawl() == {"/", "/a/"}
    assert {headers["Host"] for _, _, headers in site.requests} == {"www.example.org"}


def test_withdrawal_holds_across_crawls_and_moves_until_restored(small):
    withdraw("/secret/")
    crawl()
    run("recommender_rebuild")
    assert tips("/a/") == ["/"]
    small.update({"/secret/": redirect("/moved/"), "/moved/": html()})
    crawl()
    run("recommender_rebuild")
    assert tips("/a/") == ["/"]
    restore("/moved/")
    assert tips("/a/") == ["/", "/moved/"]


def test_crawl_says_what_is_missing(site, configure):
    with pytest.raises(CommandError, match="No page was found"):
        crawl()
    configure(SITES=[])
    with pytest.raises(CommandError, match="SITES"):
        crawl()


def test_further_pages_of_a_list_are_read_for_their_links(site):
    site["/"] = 200, {"ETag": '"1"'}, html("News", "?page=2")
    site.update({"/?page=2": html("News", "/old/"), "/old/": html()})
    assert crawl() == crawl() == {"/", "/old/"}


def test_redirect_that_only_adds_a_parameter(site):
    site.update({"/": redirect("/?tab=1", 302), "/?tab=1": html()})
    assert crawl() == {"/"}


def test_failing_hub_that_is_no_page_keeps_the_pages_behind_it(site):
    hub = html("Archive", "/a/", head='<meta name="robots" content="noindex">')
    site.update({"/": html("Home", "/hub/"), "/hub/": hub, "/a/": html()})
    assert crawl() == {"/", "/a/"}
    site["/hub/"] = 503, {}, ""
    assert crawl() == {"/", "/a/"}


def test_maintenance_redirect_stops_the_crawl(small):
    before = crawl()
    small.update(dict.fromkeys(before, redirect("/maintenance/", 302)) | {"/maintenance/": html()})
    with pytest.raises(CommandError, match="Most pages redirect to /maintenance/"):
        crawl()
    assert set(Page.objects.filter(status=Status.PUBLIC).values_list("path", flat=True)) == before


def test_robots_txt_on_another_host_stops_the_crawl(small):
    small["/robots.txt"] = redirect("http://localhost:1/robots.txt")
    with pytest.raises(CommandError, match="does not leave the site"):
        crawl()


def test_noindex_header_on_an_unchanged_page(site):
    site.update({"/": html("Home", "/a/"), "/a/": (200, {"ETag": '"1"'}, html())})
    crawl()
    site["/a/"] = 200, {"ETag": '"1"', "X-Robots-Tag": "noindex"}, html()
    assert crawl() == {"/"}


@pytest.mark.parametrize(("target", "pushed"), [("/moved/", ["/moved/"]), ("/", [])])
def test_push_follows_a_move_but_not_a_deletion(small, target, pushed):
    crawl()
    Push.objects.create(page=Page.objects.get(path="/secret/"))
    small.update({"/secret/": redirect(target), "/moved/": html()})
    run("recommender_update")
    assert [tip.url for tip in recommend(["/a/"]) if tip.reason == "pushed"] == pushed


def test_withdrawn_page_that_redirects_home_leaves_the_home_page_alone(small):
    crawl()
    withdraw("/secret/")
    small["/secret/"] = redirect("/")
    run("recommender_update")
    assert tips("/a/") == ["/"]
