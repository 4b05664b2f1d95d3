"""Steps that the browser tests share."""

from tests.helpers import ENDPOINT


def box(page):
    return page.locator(".recommender-box a[href]").evaluate_all("links => links.map(link => link.pathname)")


def reported(page, action):
    """Do something that makes the script report a view, and return the box once the answer is in."""
    with page.expect_response(f"**{ENDPOINT}"):
        action()
    page.wait_for_timeout(150)
    return box(page)


def visit(page, url):
    return reported(page, lambda: page.goto(url))


def follow(page, url):
    """Follows a tip by keyboard, so that the pointer stays off the next page's box."""
    return reported(page, lambda: page.locator(f'.recommender-box a[href="{url}"]').press("Enter"))
