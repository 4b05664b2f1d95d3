"""Several boxes on a page, boxes out of view, and boxes at addresses that are no page."""

import pytest

from recommender_app.catalogue.addresses import parse
from tests.deployed.browser import held_back, is_first_message, stop_clock, tip, visit
from tests.deployed.host import TOP
from tests.deployed.shared_site import AFTER_A, TAG

pytestmark = pytest.mark.services
TOP_BOX = '{% recommendation_box name="top" count=2 %}'
LOWER_BOX = '{% recommendation_box name="lower" layout="cards" count=2 %}'


def test_two_named_boxes_take_one_request(served, window):
    served.draw(TOP_BOX + LOWER_BOX)
    page, requests = window(served), []
    served.open(page, "/a/")
    page.on("request", lambda request: requests.append(request))
    assert served.open(page, "/h/") == ["/b/", "/c/", "/d/", "/e/"]
    posts = [is_first_message(request) for request in requests if request.method == "POST"]
    assert posts == ([True] if served.delivery == "script" else [])
    served.after(page, tip(page, "/e/").click)
    served.expect(boxes=[["top", "top", "lower", "lower"]] * 3, clicks=[[], ["/e/"], []])


def test_box_is_unseen_until_it_is_scrolled_into_view(served, window):
    served.draw(f'{TOP_BOX}<div style="height: 300vh"></div>{LOWER_BOX}')
    page = window(served)
    tips = served.open(page, "/h/")
    served.expect(tips=[tips], seen=[tips[:2] if served.delivery == "script" else tips])
    page.mouse.wheel(0, 10_000)
    served.expect(tips=[tips], seen=[tips])


@pytest.mark.parametrize(
    ("above", "milliseconds", "is_closed"), [("0", 0, True), ("0", 5000, False), ("300vh", 5000, True)]
)
def test_blank_closes_unless_a_visitor_may_be_aiming_below_it(
    scripted, window, above, milliseconds, is_closed
):
    scripted.draw(f'<div style="height: {above}"></div>{{% recommendation_box strategy="manual" %}}')
    page = window(scripted, viewport={"width": 375, "height": 667})
    stop_clock(page)
    answer = held_back(page, lambda: page.goto("/h/"))
    assert page.locator(".recommender-slot").bounding_box()["height"] > 50
    page.evaluate(f"window.stoppedAt = {milliseconds}")
    assert answer() == []
    assert page.locator(".recommender-slot").is_hidden() == is_closed


def test_box_in_a_closed_panel_is_personal_and_seen_once_that_opens(scripted, window):
    scripted.draw(f'<div id="panel" hidden>{TAG}</div>')
    page = window(scripted)
    visit(page, "/a/")
    assert visit(page, "/h/") == AFTER_A
    scripted.expect(tips=[AFTER_A, AFTER_A], seen=[[], []])
    page.evaluate("panel.hidden = false")
    scripted.expect(tips=[AFTER_A, AFTER_A], seen=[[], AFTER_A])


def test_anywhere_gives_a_box_and_stores_nothing_of_the_address(served, window):
    served.draw("{% recommendation_box anywhere=True %}")
    page = window(served)
    page.goto("/sign-in/")
    urls = ["/mislaid-letter/", "/search/?q=embarrassing", "/leden/dossier/"]
    assert served.open(page, urls[0]) == TOP
    assert served.after(page, lambda: tip(page, "/a/").press("Enter")) == AFTER_A
    assert [served.open(page, url) for url in urls] == [AFTER_A] * 3
    served.expect(page=[None, "/a/", None, None, None], clicks=[["/a/"], [], [], [], []])

    with served.connect() as database:
        kept = "".join(database.iterdump()) + str(page.context.cookies())
    files = [path for path in served.folder.glob("kijkook-*/**/*") if path.is_file()]
    kept += str([path.read_bytes() for path in files])
    for trace in ["mislaid", "embarrassing", "dossier", *(str(parse(url).key) for url in urls)]:
        assert trace not in kept
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0
