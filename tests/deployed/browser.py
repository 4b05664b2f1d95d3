"""Steps that the browser tests share."""

from tests.deployed.host import eventually
from tests.helpers import ENDPOINT

LINKS = "[...document.querySelectorAll('.recommender-box a[href]')].map(link => link.pathname)"
# Counts the messages whose answer the script has not dealt with yet.
COUNT_UNANSWERED = f"""
if (window.unanswered === undefined) {{
  window.unanswered = 0;
  const fetch = window.fetch;
  window.fetch = async (url, ...more) => {{
    if (url !== "{ENDPOINT}") return fetch(url, ...more);
    window.unanswered++;
    const answer = await (await fetch(url, ...more)).json();
    setTimeout(() => window.unanswered--);
    return {{ json: async () => answer }};
  }};
}}
"""


def box(page):
    """The tips of all boxes."""
    return page.evaluate(LINKS)


def tip(page, url):
    return page.locator(f'.recommender-box a[href="{url}"]')


def is_first_message(request):
    return request.url.endswith(ENDPOINT) and '"kept":false' in request.post_data


def count_unanswered(page):
    if not hasattr(page, "counts_unanswered"):
        page.counts_unanswered = True
        page.add_init_script(COUNT_UNANSWERED)


def reported(page, action):
    """Do something that makes the script report a view, and return the box once the answer is in."""
    count_unanswered(page)
    with page.expect_response(lambda response: is_first_message(response.request)):
        action()
    eventually(lambda: not page.evaluate("window.unanswered"))
    return box(page)


def visit(page, url):
    return reported(page, lambda: page.goto(url))


def follow(page, url):
    """Follows a tip by keyboard, so that the pointer stays off the next page's box."""
    return reported(page, lambda: tip(page, url).press("Enter"))


def held_back(page, action):
    """Do something whose report stays under way. Returns a function that lets it go and gives the box."""
    held = []

    def hold(route):
        return held.append(route) if not held and is_first_message(route.request) else route.fallback()

    count_unanswered(page)
    page.route(f"**{ENDPOINT}", hold)
    action()
    eventually(lambda: page.wait_for_timeout(10) or held)  # Playwright runs `hold` only while it waits
    return lambda: reported(page, held[0].continue_)


def stop_clock(page):
    """However slow this machine is, the page's scripts find that no time has passed since it appeared."""
    page.add_init_script("performance.now = () => window.stoppedAt ?? 0")


def centre_of(locator):
    area = locator.bounding_box()
    return area["x"] + area["width"] / 2, area["y"] + area["height"] / 2


def evaluate_anywhere(page, expression):
    """Playwright loses sight of a page that returns from the back-forward cache, but Chromium does not."""
    from playwright.sync_api import Error

    if not hasattr(page, "devtools"):
        page.devtools = page.context.new_cdp_session(page)
    try:
        answer = page.devtools.send("Runtime.evaluate", {"expression": expression, "returnByValue": True})
    except Error:  # between two documents
        return None
    return answer["result"].get("value")
