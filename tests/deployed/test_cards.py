"""How boxes look in Chromium. The browser is handed each page and file, so no server is needed."""

import datetime
import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import recommender_app
from recommender_app.engine.cards import Card
from recommender_app.serving.box import LAYOUTS, Box
from recommender_app.serving.query import Choice
from recommender_app.serving.rendering import render, reserved_space
from tests.deployed.host import eventually

pytestmark = pytest.mark.services
STYLES = (Path(recommender_app.__file__).parent / "static/recommender_app/tips.css").read_text()
POLICY = {"Content-Security-Policy": "default-src 'self'; img-src *", "Referrer-Policy": "unsafe-url"}
PICTURE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}">'
    '<rect width="100%" height="100%" fill="teal"/></svg>'
)
DAY = datetime.date(2024, 9, 30)
LONG = "Knead the dough until it is smooth, and leave it to rise overnight. " * 3
FULL = Card("/full/", "Rye bread", LONG, "/600x400.svg", DAY)
CARDS = [
    FULL,
    Card("/bare/", "Bare"),
    Card("/text/", "A page without a picture, but with much to say", LONG, "", DAY),
    Card("/broken/", "Broken", "Short.", "/gone.svg"),
    Card("/tall/", LONG, LONG, "/200x900.svg", DAY),
    Card("/wide/", "W" * 200, "ライ麦パン🍞" * 30, "/1900x400.svg"),
    Card("/wordy/", LONG, LONG, "", DAY),
]
WIDTHS = [180, 260, 343, 540, 600, 720, 960, 1200, 1800]
MENU_AND_ARTICLE_RULES = """
* { margin: 0; padding: 0; box-sizing: border-box }
nav { position: fixed; display: flex; height: 50px; padding: 2em; background: navy; color: white }
nav ul { display: flex; justify-content: center; width: 900px; white-space: nowrap }
nav ul li { display: inline-block; float: left; width: 90px; border: 3px solid; text-transform: uppercase }
nav ul li a { position: relative; display: block; float: left; padding: 20px; margin: 5px }
.article h3 { margin: 2em 0 1em; font-size: 3em; line-height: 2 }
.article p { margin: 1em 0; font-size: 22px; line-height: 2 }
.article img { float: left; padding: 5px; border: 4px solid }
#content ul { margin: 1em 2em; padding-left: 40px; list-style: disc }
#content li { margin-bottom: 1em }
#content li::before { content: "-" }
#content img { max-width: 100%; height: auto; margin: 1em }
"""
PARTS = """cards => cards.map(card => {
    const text = card.querySelector(".recommender-text");
    const place = one => one?.getBoundingClientRect().toJSON();
    const texts = text.getClientRects().length ? [text] : [...text.children];
    return [place(card), texts.map(place), place(card.querySelector("time"))];
})"""


def box_of(cards, layout="cards", **options):
    box = Box.of(**{"count": len(cards), "layout": layout, "language": "en"} | options)
    return render(box, [Choice(0, card, "") for card in cards])


def slot(html):
    return f'<div class="recommender-slot">{html}</div>'


@pytest.fixture
def page(chromium):
    page = chromium.new_page(viewport={"width": 1900, "height": 900})
    yield page
    page.context.close()


@pytest.fixture
def show(page):
    """Opens a page with this HTML. `show.held` has the requests for /late/ pictures, yet to be answered."""
    files = {"/tips.css": ("text/css", STYLES)}

    def answer(route):
        path = urlsplit(route.request.url).path
        show.requests[path] = route.request
        if path.startswith("/late/"):
            show.held.append(route)
        elif size := re.fullmatch(r"/(\d+)x(\d+)\.svg", path):
            route.fulfill(content_type="image/svg+xml", body=PICTURE.format(*size.groups()))
        elif path in files:
            route.fulfill(content_type=files[path][0], body=files[path][1], headers=POLICY)
        else:
            route.fulfill(status=404)

    def show(html, css="", direction="ltr"):
        files["/site.css"] = "text/css", f"body {{ margin: 0; font: 16px/1.5 sans-serif }} {css}"
        files["/"] = (
            "text/html; charset=utf-8",
            f'<!doctype html><html dir="{direction}"><link rel="stylesheet" href="/site.css">'
            '<main id="content" class="article"><link rel="stylesheet" href="/tips.css">'
            f"{html}</main><footer>The end</footer>",
        )
        page.goto("https://site.example/?private", wait_until="domcontentloaded")
        page.wait_for_function("() => document.styleSheets.length === 2")

    show.requests, show.held = {}, []
    page.route("**/*", answer)
    return show


def places(page, selector):
    script = "all => all.map(one => one.getBoundingClientRect().toJSON())"
    return page.locator(selector).evaluate_all(script)


def resize(page, width):
    page.locator("main").evaluate("(main, width) => main.style.width = width + 'px'", width)


def style(page, selector, name):
    return page.locator(selector).first.evaluate("(one, name) => getComputedStyle(one)[name]", name)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("count", [1, 3, 4])
def test_height_is_the_same_for_any_tips_and_for_reserved_space(page, show, layout, count):
    reserved = reserved_space(Box.of(count, layout=layout, language="en"))
    short = box_of([FULL], layout, count=count) + reserved
    show("".join(map(slot, [reserved, short, *(box_of([card] * count, layout) for card in CARDS)])))
    for width in WIDTHS:
        resize(page, width)
        heights = [place["height"] for place in places(page, ".recommender-slot")]
        assert max(heights) - min(heights) < 0.1, width


@pytest.mark.parametrize("count", [2, 3, 4, 6, 8, 9, 10])
def test_rows_are_full_at_every_width(page, show, count):
    show(slot(box_of([FULL] * count)))
    columns = set()
    for width in [*WIDTHS, *range(531, 1100, 37)]:
        resize(page, width)
        cards, [row] = places(page, "li"), places(page, "ul")
        columns.add(in_a_row := sum(card["top"] == cards[0]["top"] for card in cards))
        assert count % in_a_row == 0, width
        assert row["right"] - 1 < cards[-1]["right"] <= row["right"] <= width
    assert min(columns) == 1 < max(columns)


def test_text_stays_inside_its_card_and_off_the_date(page, show):
    show(slot(box_of(CARDS, count=3)))
    for width in WIDTHS:
        resize(page, width)
        for card, texts, date in page.locator("li").evaluate_all(PARTS):
            assert all(card["top"] < text["top"] and text["right"] <= card["right"] for text in texts)
            assert texts[-1]["bottom"] <= (date["top"] if date else card["bottom"]) + 0.5, width
        assert page.evaluate("document.documentElement.scrollWidth") <= 1900


@pytest.mark.parametrize("parent", ["display: flex", "float: left", "display: grid; justify-items: start"])
def test_cards_have_a_width_in_a_parent_that_fits_its_content(page, show, parent):
    show(slot(box_of([FULL] * 3)), f"body {{ width: 900px }} main {{ {parent} }}")
    assert places(page, "ul")[0]["width"] == 900


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_box_has_a_margin_and_an_empty_slot_takes_no_space(page, show, layout):
    show(slot("") + slot(box_of([FULL], layout)))
    empty, full, box = places(page, ".recommender-slot, nav")
    assert empty["height"] == 0
    assert box["top"] - full["top"] == full["bottom"] - box["bottom"] == 32


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("width", [343, 960])
def test_rules_for_menus_and_articles_change_nothing(page, show, layout, width):
    def look(css):
        show(slot(box_of(CARDS[:3], layout)), f"main {{ width: {width}px }} {css}")
        return places(page, "nav, nav *"), style(page, "nav a", "color")

    assert look(MENU_AND_ARTICLE_RULES) == look("")


def test_cards_take_the_sites_fonts_and_colours_also_in_the_dark(page, show):
    dark = "body { background: #111; color: rgb(240, 230, 220) } h3 { font-family: serif }"
    show(slot(box_of(CARDS[:3])), dark + "nav a { color: black }")
    assert style(page, "nav a", "color") == "rgb(240, 230, 220)"
    assert (style(page, "nav a", "fontFamily"), style(page, "nav p", "fontFamily")) == ("serif", "sans-serif")
    assert style(page, "li", "backgroundColor") == "rgba(0, 0, 0, 0)"
    assert style(page, ".recommender-picture", "backgroundColor").endswith("/ 0.06)")


def test_a_site_styles_one_box_by_its_name(page, show):
    boxes = slot(box_of([FULL], name="breads")) + slot(box_of([FULL]))
    show(boxes, '.recommender-box[data-name="breads"] { --recommender-radius: 0; margin: 0 }')
    assert [style(page, f"{box} li", "borderRadius") for box in ("[data-name]", "nav:not([data-name])")] == [
        "0px",
        "8px",
    ]
    assert style(page, "[data-name]", "marginTop") == "0px"


@pytest.mark.parametrize("width", [343, 960])
def test_right_to_left_is_the_mirror_image(page, show, width):
    def distances(direction, side, edge):
        show(slot(box_of(CARDS[:3])), f"main {{ width: {width}px }}", direction)
        return [abs(place[side] - edge) for place in places(page, "li, .recommender-picture, li a, time")]

    assert distances("rtl", "right", 1900) == pytest.approx(distances("ltr", "left", 0), abs=0.1)


def test_pictures_that_come_late_or_never_shift_nothing(page, show):
    show(slot(box_of([FULL._replace(image=f"/late/{number}") for number in range(3)])))
    before = places(page, "nav, nav *, footer")
    eventually(lambda: page.screenshot() and len(show.held) == 3)
    show.held[0].fulfill(content_type="image/svg+xml", body=PICTURE.format(200, 900))
    show.held[1].fulfill(content_type="image/svg+xml", body=PICTURE.format(1900, 400))
    show.held[2].abort()
    page.wait_for_function("() => [...document.images].every(image => image.complete)")
    assert places(page, "nav, nav *, footer") == before
    shifts = """() => {
        const observer = new PerformanceObserver(() => {});
        observer.observe({ type: "layout-shift", buffered: true });
        return observer.takeRecords().map(shift => shift.value);
    }"""
    page.screenshot()  # waits for a frame
    assert page.evaluate(shifts) == []


def test_pictures_load_when_near_and_tell_other_hosts_nothing(page, show):
    card = FULL._replace(image="https://pictures.example/600x400.svg")
    show(slot(box_of([card])), "main { padding-top: 20000px }")
    page.wait_for_load_state("networkidle")
    assert "/600x400.svg" not in show.requests
    with page.expect_response(card.image):
        page.locator("li").scroll_into_view_if_needed()
    assert not show.requests["/600x400.svg"].headers.get("referer")


def test_each_card_is_one_link_named_by_its_title(page, show):
    show(slot(box_of(CARDS[:3], heading="")), MENU_AND_ARTICLE_RULES)
    box = page.get_by_role("navigation", name="Tip! See also")
    assert box.get_by_role("listitem").count() == box.get_by_role("link").count() == 3
    assert box.get_by_role("img").count() == 0
    for card in CARDS[:3]:
        page.keyboard.press("Tab")
        assert box.get_by_role("link", name=card.title, exact=True).evaluate("a => a.matches(':focus')")
        assert style(page, "li:focus-within", "outlineStyle") == "solid"
    for place, card in zip(places(page, "li"), CARDS, strict=False):
        for corner in [place["left"] + 9, place["top"] + 9], [place["right"] - 9, place["bottom"] - 9]:
            assert page.evaluate("at => document.elementFromPoint(...at).pathname", corner) == card.url
