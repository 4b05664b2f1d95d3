"""SECRET_KEY is replaced, and the old one moves to SECRET_KEY_FALLBACKS."""

import httpx
import pytest

from tests.deployed.host import eventually

pytestmark = pytest.mark.services
WITHOUT_A = ["/b/", "/c/", "/d/"]


def rotate(host, settings):
    host.stop()
    host.configure({"SECRET_KEY": "a new key", "SECRET_KEY_FALLBACKS": [settings.SECRET_KEY]})
    host.serve()
    wait_until_ready(host)


def wait_until_ready(host):
    """Asks as a robot, whose views are not recorded."""
    host.reach_workers(2)
    eventually(lambda: all("recommender-box" in httpx.get(f"{host.origin}/g/").text for _ in range(4)))


@pytest.mark.parametrize("delivery", ["script", "inline"])
def test_trail_goes_on_in_the_same_session(host, settings, delivery):
    host.configure(DELIVERY=delivery)
    host.serve()
    wait_until_ready(host)
    visitor = host.visitor()
    visitor.open("/a/")
    rotate(host, settings)
    assert visitor.open("/h/") == WITHOUT_A
    host.stop()
    first, second = (session for *_, session in host.views())
    assert first == second


def test_page_that_was_cached_before_gets_its_personal_box(host, settings):
    host.serve()
    wait_until_ready(host)
    cached = host.visitor().get("/h/").text
    rotate(host, settings)
    visitor = host.visitor()
    visitor.open("/a/")
    assert visitor.show(cached, "/h/") == WITHOUT_A
