"""The lists of rules keep all of their columns in view."""

import pytest

from tests.deployed.test_dashboard import SUPERUSER

pytestmark = pytest.mark.services
RULES = """
from datetime import timedelta
from django.utils import timezone
from recommender_app.models import Page, Pin, Push
Page.objects.filter(path="/a/").update(own_title="A title that is as long as many titles are " * 2)
for rule in (Push, Pin):
    rule.objects.create(page=Page.objects.get(path="/a/"), ends=timezone.now() + timedelta(9))
"""
CUT_OFF = """cells => cells.filter(cell => {
  const edge = Math.min(innerWidth, cell.closest('.results').getBoundingClientRect().right);
  return cell.getBoundingClientRect().right > edge + 1 || cell.scrollWidth > cell.clientWidth + 1;
}).map(cell => cell.className)"""


def test_active_and_until_are_visible_on_a_phone_and_a_laptop(host, window):
    host.manage("shell", "-c", SUPERUSER + RULES)
    host.serve()
    page = window(host)
    page.set_default_timeout(60_000)
    page.goto("/admin/")
    page.get_by_label("Username").fill("webmaster")
    page.get_by_label("Password").fill("secret")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    for rule in ("push", "pin"):
        page.goto(f"/admin/recommender_app/{rule}/")
        for width in (320, 800, 1280):
            page.set_viewport_size({"width": width, "height": 700})
            assert page.locator(".field-standing").is_visible() and page.locator(".field-until").is_visible()
            assert page.locator("#result_list tr > *").evaluate_all(CUT_OFF) == [], (rule, width)
        page.get_by_role("button", name="End now").press("Enter")
        page.locator(".field-standing", has_text="Ended").wait_for()
