"""Content security policies that allow only what carries the response's nonce."""

import django
import pytest

from tests.deployed.browser import tip
from tests.deployed.host import TOP
from tests.deployed.shared_site import AFTER_A, AFTER_A_AND_B

pytestmark = pytest.mark.services
POLICIES = ["with_django_csp", *(["with_own_csp"] if django.VERSION >= (6,) else [])]
UNTRUSTED = "<script>window.ranWithoutNonce = true</script>"


@pytest.fixture(params=POLICIES)
def strict(request, start_site, delivery):
    return start_site(delivery, f"tests.host.{request.param}")


def test_box_is_personal_styled_and_counted(strict, window):
    strict.draw(head=UNTRUSTED)
    page = window(strict)
    assert strict.open(page, "/a/") == AFTER_A
    assert strict.after(page, lambda: tip(page, "/b/").press("Enter")) == AFTER_A_AND_B
    assert not page.evaluate("window.ranWithoutNonce")
    page.wait_for_load_state()
    assert page.locator(".recommender-slot").evaluate("slot => getComputedStyle(slot).display") != "block"
    strict.expect(page=["/a/", "/b/"], clicks=[["/b/"], []])


@pytest.mark.parametrize("delivery", ["inline"])
def test_inline_box_is_filled_in_a_cached_page_that_has_no_nonce(strict, window):
    page = window(strict)
    assert [strict.open(page, "/cached/") for _ in range(2)] == [TOP, TOP]
