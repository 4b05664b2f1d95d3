"""The personal box replaces the impersonal one, except while the visitor is aiming at a link."""

import pytest

from tests.deployed.browser import box, centre_of, held_back, reported, stop_clock, tip, visit
from tests.deployed.host import TOP, eventually
from tests.deployed.shared_site import AFTER_A, AFTER_A_AND_B

pytestmark = pytest.mark.services
IMPERSONAL_ON_B = ["/a/", "/c/", "/d/"]


@pytest.fixture
def page(scripted, window):
    page = window(scripted)
    stop_clock(page)
    return page


def click_first_tip(page):
    """Returns where the pointer rests, and the function that lets the next page's report go."""
    x, y = centre_of(page.locator(".recommender-box a").first)
    return x, y, held_back(page, lambda: page.mouse.click(x, y))


def wait_until_hovered(page):
    page.locator(".recommender-slot:hover").wait_for()


def test_drifting_mouse_gets_the_personal_box_on_every_page(scripted, page):
    boxes = [visit(page, "/h/")]
    for steps in (1, 2, 1, 2):
        x, y, release = click_first_tip(page)
        page.mouse.move(x + 2, y, steps=steps)
        wait_until_hovered(page)
        boxes.append(release())
    assert ["".join(tips).replace("/", "") for tips in boxes] == ["abc", "bcd", "cde", "def", "efg"]
    scripted.expect(tips=boxes, clicks=[["/a/"], ["/b/"], ["/c/"], ["/d/"], []])


def test_drifting_mouse_gets_the_personal_box_without_a_referrer(scripted, page):
    scripted.draw(head='<meta name="referrer" content="no-referrer">')
    visit(page, "/a/")
    x, y, release = click_first_tip(page)
    page.mouse.move(x + 2, y)
    wait_until_hovered(page)
    assert release() == AFTER_A_AND_B


def move_to_another_tip(page, x, y):
    page.mouse.move(*centre_of(tip(page, "/d/")), steps=5)


def rest_for_a_while(page, x, y):
    page.mouse.move(x + 1, y)
    wait_until_hovered(page)
    page.evaluate("window.stoppedAt = 600_000")


def press(page, x, y):
    page.mouse.down()


def focus(page, x, y):
    page.keyboard.press("Tab")


@pytest.mark.parametrize("aim", [move_to_another_tip, rest_for_a_while, press, focus])
def test_link_stays_while_it_is_aimed_at_and_is_the_one_recorded(scripted, page, aim):
    visit(page, "/a/")
    x, y, release = click_first_tip(page)
    aim(page, x, y)
    assert release() == IMPERSONAL_ON_B
    scripted.expect(page=["/a/", "/b/"], tips=[AFTER_A, IMPERSONAL_ON_B])


def test_link_stays_under_a_pen_that_comes_down_on_it(scripted, page):
    visit(page, "/a/")
    release = held_back(page, lambda: page.goto("/h/"))
    tip(page, "/b/").hover()
    assert release() == TOP


def test_link_stays_that_was_aimed_at_before_a_slow_script_arrived(scripted, window):
    page, held = window(scripted), []
    visit(page, "/a/")
    page.route("**/tips.js", lambda route: held.append(route))
    page.goto("/h/", wait_until="commit")
    age = "performance.now() - performance.getEntriesByName('first-contentful-paint')[0]?.startTime"
    eventually(lambda: page.evaluate(age) > 1000 and held)
    tip(page, "/b/").hover()
    assert reported(page, held[0].continue_) == TOP


def test_click_before_the_answer_counts_for_the_tips_that_were_there(scripted, page):
    visit(page, "/a/")
    release = held_back(page, lambda: page.goto("/h/"))
    page.evaluate("addEventListener('click', event => event.preventDefault())")  # the next page is slow
    tip(page, "/a/").click()
    release()
    assert box(page) == TOP
    scripted.expect(page=["/a/", "/h/"], tips=[AFTER_A, TOP], clicks=[[], ["/a/"]])
