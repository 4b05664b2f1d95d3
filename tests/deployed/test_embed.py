"""The script for any site, in Chromium. One host and one static site serve all tests."""

import json
import time
from datetime import date

import pytest

from tests.conftest import ScriptedSite
from tests.deployed.host import Host, eventually
from tests.helpers import BROWSER, RANKED_SESSIONS, write_pages, write_sessions
from tests.host.urls import LETTERS

pytestmark = pytest.mark.services
SLOT = "<div data-kijkook></div>"
FAR_BELOW = "<div style='height: 300vh'></div>"
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200"/>'
TOP, AFTER_A = ["/a/", "/b/", "/c/"], ["/b/", "/c/", "/d/"]
LEARN = """import django; django.setup()
from django.core.management import call_command
call_command("migrate")
call_command("recommender_import", "--pages", "pages.jsonl")
call_command("recommender_import", "views.csv")
call_command("recommender_rebuild")
"""
ROUTER = """<script>addEventListener("click", (event) => {
  event.preventDefault();
  history.pushState(null, "", event.target.closest("a").href);
  document.querySelector("main").innerHTML = "<div data-kijkook></div>";
});</script>"""
BOXES = """[...document.querySelectorAll(".recommender-box")].map(
  (box) => [...box.querySelectorAll("a")].map((link) => link.pathname))"""


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    host, site = Host(tmp_path_factory.mktemp("embed")), ScriptedSite()
    try:
        host.configure(SITES=[host.origin, site.origin], API_RATE=None)
        pages = [{"url": site.origin + path, "title": path, "image": "/picture.svg"} for path in LETTERS]
        pages[6] |= {"section": "News", "date": str(date.today())}
        pages[5] |= {"section": "News"}
        sessions = [[site.origin + path for path in session] for session in RANKED_SESSIONS]
        write_pages(host.folder / "pages.jsonl", pages)
        write_sessions(host.folder / "views.csv", sessions)
        host.python("-c", LEARN)
        host.serve("gunicorn", "--workers", "1", "--threads", "4")
        query = {"url": f"{site.origin}/h/"}
        eventually(lambda: host.visitor().get("/recommender/api/v1/tips/", params=query).json()["tips"])
        yield host, site
    finally:
        host.close()
        site.close()


class Visit:
    """A new visitor to the static site, and what the host stores of them."""

    def __init__(self, host, site, chromium):
        self.host, self.site, self.began = host, site, int(time.time() * 1000)
        self.context = chromium.new_context(base_url=site.origin, user_agent=BROWSER)
        self.page, self.warnings = self.context.new_page(), []
        self.page.on("console", lambda line: "Kijk ook" in line.text and self.warnings.append(line.text))
        site.clear()
        site["/picture.svg"] = (200, {"Content-Type": "image/svg+xml"}, PICTURE)
        self.publish()

    def publish(self, body=SLOT, script="", headers=None):
        """Gives every page this body, and the script in its head."""
        tag = f'<script src="{self.host.origin}/recommender/embed.js" {script} defer></script>'
        html = f"<!doctype html><html lang='en'><head>{tag}</head><body><h1>Page</h1>{body}"
        self.site.fallback = lambda path: (200 if path[:3] in LETTERS else 404, headers or {}, html)

    def until(self, read, expected):
        try:
            eventually(
                lambda: self.context.cookies() or read() == expected
            )  # which lets Playwright's events in
        except AssertionError:
            assert read() == expected
        assert self.context.cookies() == []

    def shows(self, *boxes, page=None):
        (page or self.page).wait_for_function(f"() => JSON.stringify({BOXES}) == '{as_json(boxes)}'")

    def open(self, url, *boxes):
        self.page.goto(url)
        self.shows(*boxes)

    def tip(self, url):
        return self.page.locator(f'.recommender-box a[href="{url}"]')

    def stored(self, column):
        query = f"SELECT {column} FROM recommender_app_view JOIN recommender_app_page ON id = page_id"
        return [row[0] for row in self.host.sql(f"{query} WHERE time >= {self.began} ORDER BY time")]

    def has_stored(self, **columns):
        """`unseen` and `clicks` have a bit for each tip."""
        self.until(lambda: {column: self.stored(column) for column in columns}, columns)


def as_json(value):
    return json.dumps(value, separators=(",", ":"))


@pytest.fixture
def visit(servers, chromium):
    visit = Visit(*servers, chromium)
    yield visit
    visit.context.close()
    assert "Kijk ook failed" not in visit.host.log


def test_named_boxes_come_in_one_request_and_are_seen_when_scrolled_to(visit):
    visit.publish(
        f'<div data-kijkook data-name="top" data-heading="&lt;b&gt;Top"></div>{FAR_BELOW}'
        '<div data-kijkook data-name="foot" data-count="3" data-strategy="popular"></div>',
        'data-count="2" data-heading="More"',
    )
    requests = []
    visit.page.on("request", lambda request: requests.append(request.url))
    visit.open("/h/", ["/a/", "/b/"], ["/c/", "/d/", "/e/"])
    assert visit.page.locator(".recommender-box h2").all_text_contents() == ["<b>Top", "More"]
    visit.has_stored(boxes=['{"top": 2, "foot": 3}'], unseen=[0b11100])
    visit.tip("/e/").scroll_into_view_if_needed()
    visit.has_stored(unseen=[0], clicks=[0])
    assert sum(url.endswith("/views/") for url in requests) == 1


def test_cards_are_styled_and_their_pictures_come_from_the_embedding_site(visit):
    visit.publish(script='data-layout="cards"')
    visit.open("/h/", TOP)
    visit.page.wait_for_function("[...document.images].map((image) => image.naturalWidth) == '300,300,300'")
    assert (
        visit.page.locator("img").first.evaluate("image => image.src") == f"{visit.site.origin}/picture.svg"
    )
    assert len({card.bounding_box()["y"] for card in visit.page.locator(".recommender-card").all()}) == 1
    visit.page.locator(".recommender-card").last.click(position={"x": 20, "y": 20})
    visit.has_stored(path=["/h/", "/c/"], clicked=[0, 1], clicks=[0b100, 0])


def test_filters_and_a_box_on_an_error_page(visit):
    visit.publish(
        '<div data-kijkook data-name="new" data-max-age-days="7"></div>'
        '<div data-kijkook data-name="news" data-section="News"></div>'
        '<div data-kijkook data-only="/a/ /d/* /e/" data-anywhere></div>'
    )
    visit.open("/a/", ["/g/"], ["/f/"], ["/d/", "/e/"])
    visit.open("/missing/", ["/d/", "/e/"])
    visit.tip("/e/").click()
    visit.has_stored(path=["/a/", "/e/"], clicks=[0, 0])
    query = f"SELECT clicks FROM recommender_app_view WHERE page_id = 0 AND time >= {visit.began}"
    visit.until(lambda: visit.host.sql(query), [(0b10,)])


def test_error_that_a_router_fetched_is_no_view_of_the_page_at_its_address(visit):
    visit.publish(f'{SLOT}<div data-kijkook data-name="any" data-only="/e/" data-anywhere></div>')
    visit.site["/a/?page=999"] = (404, {}, "Not found")
    visit.open("/h/", TOP, ["/e/"])
    visit.page.evaluate("document.head.replaceChildren()")  # as Turbo does
    visit.page.evaluate(
        "async (url) => { await (await fetch(url)).text(); history.pushState(null, '', url) }", "/a/?page=999"
    )
    visit.shows(["/e/"])
    assert visit.page.locator('link[href$="tips.css"]').count() == 1
    visit.open("/g/", TOP, ["/e/"])
    visit.has_stored(path=["/h/", "/g/"])


def test_wrong_option_costs_only_its_own_box(visit):
    visit.publish(f'<div data-kijkook data-name="bad" data-layout="grid"></div>{SLOT}')
    visit.open("/h/", TOP)
    visit.has_stored(path=["/h/"], unseen=[0])
    assert ["layout must be" in warning for warning in visit.warnings] == [True]


@pytest.mark.parametrize(
    ("policy", "url"),
    [("no-referrer", "/h/"), ("strict-origin", "/h/"), ("same-origin", "/h/?ref=newsletter")],
)
def test_click_counts_whatever_the_referrer_says(visit, policy, url):
    visit.publish(headers={"Referrer-Policy": policy})
    visit.open(url, TOP)
    visit.tip("/b/").click()
    visit.shows(["/a/", "/c/", "/d/"])
    visit.has_stored(path=["/h/", "/b/"], clicks=[0b010, 0])


def test_click_to_a_page_without_the_script(visit):
    visit.site["/c/"] = "<p>No script here"
    visit.open("/h/", TOP)
    visit.tip("/c/").press("Enter")
    visit.has_stored(path=["/h/"], clicks=[0b100])


def test_back_gives_fresh_tips_from_the_back_forward_cache(visit):
    tell = f"setInterval(() => window.restored && fetch('/restored/' + {BOXES}), 100)"
    visit.publish(f"{SLOT}<script>onpageshow = (event) => (restored = event.persisted); {tell}</script>")
    visit.open("/h/", TOP)
    visit.tip("/a/").click()
    visit.shows(AFTER_A)
    # Playwright loses sight of a page that is restored, so the page itself tells what it shows.
    visit.page.evaluate("history.back()")
    visit.until(lambda: visit.site.requests[-1][0], f"/restored/{','.join(AFTER_A)}")
    visit.has_stored(path=["/h/", "/a/", "/h/"], clicked=[0, 1, 0], clicks=[1, 0, 0])


@pytest.mark.parametrize(
    ("how", "policy"),
    [
        ({"modifiers": ["Control"]}, "same-origin"),
        ({"button": "middle"}, "no-referrer"),
        ({}, "strict-origin"),
    ],
    ids=["control", "middle", "noopener"],
)
def test_tip_in_a_new_tab_is_a_click_and_the_trail_goes_on_in_both_tabs(visit, how, policy):
    visit.publish(SLOT if how else f'<base target="_blank">{SLOT}', headers={"Referrer-Policy": policy})
    visit.open("/a/", AFTER_A)
    with visit.context.expect_page() as opened:
        visit.tip("/b/").click(**how)
    visit.shows(["/c/", "/d/", "/e/"], page=opened.value)
    visit.has_stored(path=["/a/", "/b/"], clicked=[0, 1], clicks=[1, 0])
    trail = opened.value.evaluate("sessionStorage.kijkook")
    visit.until(lambda: visit.page.evaluate("sessionStorage.kijkook"), trail)
    visit.page.evaluate("location = '/h/'")
    visit.has_stored(path=["/a/", "/b/", "/h/"])
    visit.shows(["/c/", "/d/", "/e/"])
    assert (len(set(visit.stored("session"))), visit.page.evaluate("localStorage.length")) == (1, 0)


def test_idle_tab_drops_its_trail_and_its_click_still_counts(visit):
    visit.page.clock.install()
    visit.open("/h/", TOP)
    assert visit.page.evaluate("Object.keys(sessionStorage)") == ["kijkook"]
    visit.page.clock.fast_forward("30:01")
    assert visit.page.evaluate("sessionStorage.length") == 0
    visit.tip("/a/").click()
    visit.has_stored(path=["/h/", "/a/"], clicks=[1, 0])


def test_nothing_is_kept_without_consent(visit):
    visit.context.add_init_script("window.kijkookConsent = location.pathname == '/g/'")
    visit.open("/h/", TOP)
    visit.tip("/a/").click()
    visit.shows(AFTER_A)
    assert visit.page.evaluate("sessionStorage.length + localStorage.length") == 0
    visit.open("/g/", TOP)
    visit.has_stored(path=["/g/"])


def test_script_in_the_head_without_an_element_warns_unless_it_only_records(visit):
    visit.page.clock.install()
    visit.publish("", 'data-count="0"')
    visit.page.goto("/g/")
    visit.has_stored(path=["/g/"])
    visit.page.clock.run_for(5000)
    assert visit.warnings == []
    visit.publish("")
    visit.page.goto("/h/")
    visit.has_stored(path=["/g/", "/h/"], shown=["", ""])
    assert ["<div data-kijkook>" in warning for warning in visit.warnings] == [True]


def test_single_page_app_reports_route_changes(visit):
    visit.publish(f"<main>{SLOT}</main>{ROUTER}")
    visit.open("/h/", TOP)
    visit.tip("/a/").click()
    visit.shows(AFTER_A)
    visit.page.go_back()
    visit.has_stored(path=["/h/", "/a/", "/h/"], clicked=[0, 1, 0], clicks=[1, 0, 0])


def test_late_slot_gets_its_box_and_a_rewritten_query_is_no_view(visit):
    slot = f"document.querySelector('main').innerHTML = '{SLOT}'"
    visit.publish(f"<main></main><script>setTimeout(() => {slot}, 400)</script>", 'data-count="2"')
    visit.open("/h/?utm_source=x", ["/a/", "/b/"])
    for query in ["?q=a", "?q=ab", ""]:
        visit.page.evaluate(f"history.replaceState(null, '', '/h/{query}'); {slot}")
        visit.shows(["/a/", "/b/"])
    visit.tip("/a/").click()
    visit.has_stored(path=["/h/", "/a/"], clicked=[0, 1])


def test_element_that_replaces_the_previous_routes_gets_its_box_in_the_same_view(visit):
    visit.publish(f"<main>{SLOT}</main>")
    visit.open("/a/", AFTER_A)
    visit.has_stored(unseen=[0])
    visit.page.evaluate("history.pushState(null, '', '/b/')")
    visit.shows(["/c/", "/d/", "/e/"])
    visit.page.evaluate(
        "document.querySelector('main').innerHTML = '<p data-kijkook data-name=late data-count=1>'"
    )
    visit.shows(["/c/"])
    visit.has_stored(path=["/a/", "/b/"], boxes=["", '{"late": 1}'], unseen=[0, 0])


def test_strict_content_security_policy(visit):
    policy = (
        f"default-src 'none'; script-src 'nonce-abc' 'strict-dynamic'; style-src 'nonce-abc'; "
        f"connect-src {visit.host.origin}; require-trusted-types-for 'script'; trusted-types kijkook"
    )
    visit.publish(script='nonce="abc"', headers={"Content-Security-Policy": policy})
    visit.page.goto("/h/")
    assert visit.tip("/a/").evaluate("link => getComputedStyle(link.closest('li')).listStyleType") == "none"
    visit.tip("/a/").click()
    visit.has_stored(path=["/h/", "/a/"], clicks=[1, 0])
