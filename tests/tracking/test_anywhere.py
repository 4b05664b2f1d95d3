"""Boxes at addresses that are no page."""

import time

import pytest

from recommender_app.catalogue.addresses import parse
from recommender_app.models import View
from recommender_app.models.views import NO_PAGE
from recommender_app.tracking.cookie import COOKIE
from recommender_app.tracking.trail import unpack
from tests.helpers import Visitor
from tests.tracking.test_impressions import clicked, stored
from tests.tracking.test_visitors import everything_stored

pytestmark = pytest.mark.parametrize("url", ["/mislaid/", "/search/?q=mislaid", "/leden/dossier/"])


@pytest.fixture
def member(delivery, sync, tags):
    tags("{% recommendation_box anywhere=True %}")
    member = Visitor()
    member.get("/sign-in/")
    return member


def test_box_has_the_most_read_pages_that_the_visitor_has_not_read(member, url):
    assert member.open(url) == ["/a/", "/b/", "/c/"]
    member.open("/a/")
    assert member.open(url) == ["/b/", "/c/", "/d/"]


def test_tips_and_click_are_stored_and_nothing_of_the_address(member, delivery, sync, url):
    member.open(url)
    [step] = unpack(member.cookies[COOKIE].value, time.time()).steps
    assert step.page == NO_PAGE
    if delivery == "script":
        member.report(member.later_message(clicked=["/b/"]))
    member.open("/b/", referrer=url)
    sync()
    assert View.objects.filter(page_id=NO_PAGE).count() == 1
    assert stored("position")[:3] == [("/a/", 0), ("/b/", 1), ("/c/", 2)]
    assert clicked() == ["/b/"]
    kept = everything_stored() + member.cookies[COOKIE].value
    assert not [trace for trace in ("mislaid", "dossier", str(parse(url).key)) if trace in kept]
