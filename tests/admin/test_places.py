import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.admin.conftest import ADMIN

PLACES = ["Overview", "Pages", "Rules", "Improve", "System"]


def links(response, selector):
    found = LexborHTMLParser(response.text).css(selector)
    return {link.text(strip=True): link.attributes["href"].removeprefix(ADMIN) for link in found}


@pytest.mark.parametrize(
    ("url", "selector"),
    [
        ("/admin/", "#content .app-recommender_app tbody th a"),
        (ADMIN, "#content .app-recommender_app tbody th a"),
        (f"{ADMIN}pin/", "#nav-sidebar .app-recommender_app tbody th a"),
        (f"{ADMIN}pin/", ".kijk-tabs a"),
    ],
)
def test_five_places_in_order(admin_client, url, selector):
    assert list(links(admin_client.get(url), selector)) == PLACES


def test_screens_are_tabs_of_their_place(admin_client):
    response = admin_client.get(f"{ADMIN}pin/")
    assert list(links(response, ".kijk-subtabs a").values()) == ["push/", "pin/", "block/", "related/"]
    assert list(links(response, ":is(.kijk-tabs, .kijk-subtabs) [aria-current]")) == ["Rules", "Pins"]


def test_a_place_opens_the_first_screen_that_the_user_may_see(staff_who_may):
    staff = staff_who_may("view_sitemap", "view_fault")
    expected = {"Improve": "sitemap/", "System": "fault/"}
    assert links(staff.get("/admin/"), "#content .app-recommender_app tbody th a") == expected
    assert links(staff.get(f"{ADMIN}fault/"), ".kijk-tabs a") == expected


def test_other_apps_are_listed_as_ever(admin_client):
    assert list(links(admin_client.get("/admin/"), "#content .app-auth tbody th a")) == ["Groups", "Users"]
