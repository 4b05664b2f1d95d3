"""The main paths in Firefox, which Playwright can only drive in a build of its own."""

import shutil
from contextlib import suppress

import pytest

from tests.deployed.browser import LINKS
from tests.deployed.host import eventually
from tests.deployed.shared_site import AFTER_A, AFTER_A_AND_B

pytestmark = pytest.mark.services
# See `stop_clock`.
HEAD = """<script>
performance.now = () => 0;
addEventListener("pageshow", event => window.wasRestored = event.persisted);
</script>"""


@pytest.fixture(scope="module")
def firefox():
    from selenium import webdriver

    driver = shutil.which("geckodriver")
    assert driver, "Put geckodriver on the PATH."  # or Selenium would download one
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as firefox:
        yield firefox


def click(firefox, url):
    """With the pointer. An element's own `click` keeps the page out of the back-forward cache."""
    from selenium.common import WebDriverException
    from selenium.webdriver import ActionChains

    link = firefox.find_element("css selector", f'.recommender-box a[href="{url}"]')
    with suppress(WebDriverException):  # the page may be gone before it has confirmed the last movement
        ActionChains(firefox).click(link).move_by_offset(2, 0).perform()


def wait_for(firefox, url, tips):
    eventually(lambda: firefox.execute_script(f"return [location.pathname, {LINKS}]") == [url, tips])


@pytest.mark.parametrize("policy", ["same-origin", "no-referrer"])
def test_personal_box_click_and_back(served, firefox, policy):
    served.draw(head=f'{HEAD}<meta name="referrer" content="{policy}">')
    firefox.get(f"{served.origin}/recommender/view/")  # where the cookie of either delivery is in reach
    firefox.delete_all_cookies()
    firefox.get(f"{served.origin}/a/")
    served.expect(tips=[AFTER_A])
    click(firefox, "/b/")
    served.expect(page=["/a/", "/b/"])  # first, since a script of ours would keep /a/ out of that cache too
    wait_for(firefox, "/b/", AFTER_A_AND_B)
    firefox.back()
    wait_for(firefox, "/a/", AFTER_A_AND_B)
    served.expect(page=["/a/", "/b/", "/a/"], tips=[AFTER_A, *[AFTER_A_AND_B] * 2], clicks=[["/b/"], [], []])
    assert firefox.execute_script("return wasRestored") == (served.delivery == "script")
