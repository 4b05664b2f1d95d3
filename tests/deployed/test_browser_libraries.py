"""Sites that change pages with Turbo or htmx, and so load only one document."""

import subprocess
import tarfile

import pytest

from tests.deployed.browser import box, count_unanswered, reported, stop_clock, tip
from tests.deployed.host import TOP
from tests.deployed.shared_site import AFTER_A, AFTER_A_AND_B, TAG

pytestmark = pytest.mark.services
PACKAGES = {
    "turbo": ("@hotwired/turbo@8.0.23", "package/dist/turbo.es2017-umd.js"),
    "htmx": ("htmx.org@2.0.11", "package/dist/htmx.min.js"),
}
MENU = '<a id="g" href="/g/">G</a> <a id="h" href="/h/">H</a>'


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")

    def source(package, path):
        command = ["npm", "pack", "--silent", "--prefer-offline", package]
        name = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()
        with tarfile.open(folder / name) as archive:
            return archive.extractfile(path).read()

    return {name: source(*where) for name, where in PACKAGES.items()}


@pytest.fixture
def start(served, window, sources):
    """A function that draws the site with a library, and opens its first page."""
    pages = []

    def start(library, body=MENU + TAG, head="", url="/h/"):
        (served.folder / "static" / f"{library}.js").write_bytes(sources[library])
        served.draw(
            f'<main hx-boost="true">{body}</main>', f'{head}<script src="/static/{library}.js"></script>'
        )
        pages.append(page := window(served))
        stop_clock(page)
        count_unanswered(page)
        served.open(page, url)
        page.wait_for_load_state()
        page.evaluate("window.isFirstDocument = true")
        return page

    yield start
    assert all(page.evaluate("window.isFirstDocument") for page in pages)


def go_back(page):
    return reported(page, lambda: page.evaluate("history.back()"))


@pytest.mark.parametrize("library", PACKAGES)
def test_every_view_is_stored_once_with_the_tips_seen(served, start, library):
    page = start(library, url="/h/?ref=newsletter")
    seen = [box(page), *(reported(page, tip(page, url).click) for url in ("/a/", "/b/"))]
    seen += [go_back(page), go_back(page), reported(page, page.locator("#g").click)]
    seen.append(reported(page, page.locator("#h").click))  # Turbo first shows its copy of this page
    assert seen == [TOP, AFTER_A, *[AFTER_A_AND_B] * 5]
    served.expect(
        page=["/h/", "/a/", "/b/", "/a/", "/h/", "/g/", "/h/"],
        tips=seen,
        clicks=[["/a/"], ["/b/"], [], [], [], [], []],
    )
    assert served.sessions() == 1


def test_hover_prefetch_is_no_view_until_it_is_shown(served, start):
    page = start("turbo")
    for url in ("/a/", "/b/"):
        with page.expect_response(url) as prefetched:
            tip(page, url).hover()
        assert prefetched.value.request.headers["x-sec-purpose"] == "prefetch"
    assert reported(page, tip(page, "/b/").click) == ["/a/", "/c/", "/d/"]
    served.expect(page=["/h/", "/b/"], clicks=[["/b/"], []])


@pytest.mark.parametrize("library", PACKAGES)
def test_way_through_a_page_without_the_tag(served, start, library):
    page = start(library, f'{MENU}{{% if title != "Page g" %}}{TAG}{{% endif %}}')
    reported(page, tip(page, "/a/").click)
    page.locator("#g").click()
    page.get_by_role("heading", name="Page g").wait_for()
    assert go_back(page) == AFTER_A
    served.expect(page=["/h/", "/a/", "/a/"], tips=[TOP, AFTER_A, AFTER_A])


@pytest.mark.parametrize("method", ["replace", "morph"])
def test_page_that_turbo_refreshes_is_one_view_and_keeps_its_personal_box(served, start, method):
    page = start("turbo", head=f'<meta name="turbo-refresh-method" content="{method}">')
    seen = [box(page), *(reported(page, tip(page, url).click) for url in ("/a/", "/b/"))]
    assert (
        reported(page, lambda: page.evaluate("Turbo.visit(location.href, {action: 'replace'})")) == seen[-1]
    )
    seen.append(reported(page, tip(page, "/e/").click))
    served.expect(page=["/h/", "/a/", "/b/", "/e/"], tips=seen, clicks=[["/a/"], ["/b/"], ["/e/"], []])


@pytest.mark.parametrize("delivery", ["script"])
def test_box_outside_the_part_that_htmx_swaps(served, start):
    link = '<a id="a" hx-get="/a/" hx-select="h1" hx-target="h1" hx-swap="outerHTML" hx-push-url="true">A</a>'
    page = start("htmx", link + TAG)
    assert reported(page, page.locator("#a").click) == AFTER_A
    assert go_back(page) == AFTER_A
    served.expect(page=["/h/", "/a/", "/h/"], tips=[TOP, AFTER_A, AFTER_A])


@pytest.mark.parametrize("library", PACKAGES)
def test_error_at_the_address_of_a_page_is_no_view_of_it(served, start, library):
    swap_all = """<meta name="htmx-config" content='{"responseHandling": [{"code": "...", "swap": true}]}'>"""
    page = start(library, f'{MENU} <a id="far" href="/a/?page=999">Far</a>{TAG}', swap_all)
    page.locator("#far").click()
    page.get_by_role("heading", name="Not found").wait_for()
    page.wait_for_function("window.kijkookStarted")
    page.wait_for_timeout(200)  # in which nothing must happen
    assert reported(page, page.locator("#g").click) == TOP
    served.expect(page=["/h/", "/g/"])
