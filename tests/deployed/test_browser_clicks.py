"""Every click on a tip is counted once, and what was read is not offered again."""

import time

import pytest

from tests.deployed.browser import LINKS, evaluate_anywhere, stop_clock, tip
from tests.deployed.host import TOP, eventually
from tests.deployed.shared_site import AFTER_A, CHAPTERS, TAG

pytestmark = pytest.mark.services
ONLY_ON_H = f'{{% if title == "Page h" %}}{TAG}{{% endif %}}'
NOTE_RETURN = "addEventListener('pageshow', event => window.wasRestored = event.persisted)"


@pytest.fixture
def page(served, window):
    page = window(served)
    stop_clock(page)
    page.add_init_script(NOTE_RETURN)
    return page


def go_back_to(page, url, tips):
    evaluate_anywhere(page, "history.back()")
    eventually(lambda: evaluate_anywhere(page, f"[location.pathname, {LINKS}]") == [url, tips])


def test_back_gives_fresh_tips(served, page):
    served.open(page, "/h/")
    served.after(page, tip(page, "/a/").click)
    go_back_to(page, "/h/", AFTER_A)
    served.expect(page=["/h/", "/a/", "/h/"], tips=[TOP, AFTER_A, AFTER_A], clicks=[["/a/"], [], []])
    assert evaluate_anywhere(page, "wasRestored") == (served.delivery == "script")


def test_first_of_many_pages_do_not_come_back_as_tips(served, page):
    urls = [*TOP, *CHAPTERS, "/d/", "/e/"]
    for count, url in enumerate(urls, 1):
        tips = served.open(page, url)
        assert len(tips) == 3
        assert not set(tips) & set(urls[:count])
    [cookie] = page.context.cookies()
    assert len(cookie["value"]) < 900


def test_click_to_a_page_without_the_tag(served, page):
    served.draw(ONLY_ON_H)
    served.open(page, "/h/")
    tip(page, "/a/").click()
    page.wait_for_url("/a/")
    if served.delivery == "inline":  # where only the view that it led to can tell
        served.expect(page=["/h/", "/a/"], clicks=[["/a/"], []])
    else:
        go_back_to(page, "/h/", AFTER_A)
        served.expect(page=["/h/", "/h/"], clicks=[["/a/"], []])


@pytest.mark.parametrize(
    ("policy", "url"),
    [("no-referrer", "/h/"), ("strict-origin", "/h/"), ("same-origin", "/h/?ref=newsletter")],
)
def test_click_whatever_the_referrer_says(served, page, policy, url):
    served.draw(head=f'<meta name="referrer" content="{policy}">')
    served.open(page, url)
    served.after(page, tip(page, "/b/").click)
    served.after(page, page.reload)
    served.expect(page=["/h/", "/b/", "/b/"], clicks=[["/b/"], [], []])


def test_click_after_the_session_has_ended(served, page):
    served.open(page, "/h/")
    [cookie] = page.context.cookies()
    assert cookie["expires"] < time.time() + 30 * 60 + 1
    page.context.clear_cookies()  # as the browser does after those 30 minutes
    served.after(page, tip(page, "/b/").click)
    # Without a script or a trail, nothing says that the link was a tip.
    served.expect(page=["/h/", "/b/"], clicks=[["/b/"] if served.delivery == "script" else [], []])
    assert served.sessions() == 2


def test_click_after_another_tab_showed_the_page_with_other_tips(served, page):
    served.open(page, "/h/")
    served.draw("{% recommendation_box count=1 %}")
    assert served.open(page.context.new_page(), "/h/") == ["/a/"]
    page.bring_to_front()
    served.after(page, tip(page, "/c/").click)
    served.expect(page=["/h/", "/h/", "/c/"], clicks=[["/c/"], [], []])


def test_tips_opened_in_new_tabs(served, page):
    served.open(page, "/h/")
    tip(page, "/a/").click(button="middle")
    served.expect(page=["/h/", "/a/"])
    tip(page, "/b/").click(modifiers=["Control"])
    # Without a script, a click goes to the latest view that showed the tip.
    clicks = [["/a/", "/b/"], [], []] if served.delivery == "script" else [["/a/"], ["/b/"], []]
    served.expect(page=["/h/", "/a/", "/b/"], clicks=clicks)
    assert served.sessions() == 1
