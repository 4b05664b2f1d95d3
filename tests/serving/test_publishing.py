import pytest

from recommender_app import forget, recommend, refresh, withdraw
from recommender_app.catalogue import store
from recommender_app.catalogue.addresses import parse
from recommender_app.models import Page, State, Status

PATHS = ["/", "/news", "/news/one/", "/newsletter/"]


@pytest.fixture(autouse=True)
def learned(site, learn):
    site.update({path: f"<title>Fetched {path}</title>" for path in PATHS})
    learn(PATHS)


def tips():
    return sorted(tip.url for tip in recommend(["/"]))


def test_forgotten_branch_loses_its_content_until_it_is_public_again():
    withdraw("/news/one/")
    forget(["/news"], below=True)
    assert tips() == ["/newsletter/"]
    assert Page.objects.get(path="/news/one/").title == ""
    refresh(["/news", "/news/one/"])
    assert tips() == ["/news", "/newsletter/"]


def test_refresh_believes_the_site_and_not_the_caller(site):
    site["/secret/"], site["/new/"] = (403, {}, ""), "<title>New</title>"
    del site["/news"]
    refresh(["/secret/", "/new/", "/news"])
    public = Page.objects.filter(status=Status.PUBLIC).values_list("path", flat=True)
    assert sorted(public) == ["/", "/new/", "/news/one/", "/newsletter/"]


def test_fetch_that_was_under_way_cannot_add_a_page_forgotten_since():
    since, address = State.read().version, parse("/fresh/")
    forget(["/fresh/"])
    store.save(address.site, [store.Finding(address, Status.PUBLIC, store.Content("Secret"))], since=since)
    assert not Page.objects.filter(title="Secret").exists()


def test_handed_in_page_outlasts_an_empty_shell_but_not_a_real_page(site):
    site["/news/one/"] = "<title>Rewritten</title><main>" + "A whole sentence. " * 5
    refresh(["/news", "/news/one/"])
    titles = Page.objects.filter(path__in=["/news", "/news/one/"]).values_list("title", flat=True)
    assert sorted(titles) == ["Rewritten", "Title /news"]
