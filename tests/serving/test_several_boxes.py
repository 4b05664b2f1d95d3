import pytest
from asgiref.sync import async_to_sync
from django.test import AsyncClient

from recommender_app.models import Fault
from tests.helpers import BROWSER, ENDPOINT, GOOGLEBOT, Visitor, boxes_in, live_views, report_for
from tests.serving.test_box import Last

TWO_NAMED = '{% recommendation_box name="one" count=2 %}{% recommendation_box name="two" layout="cards" %}'


@pytest.mark.parametrize("agent", [BROWSER, GOOGLEBOT])
def test_boxes_with_different_names_share_no_tip(delivery, sync, tags, agent):
    tags(TWO_NAMED)
    visitor = Visitor(agent)
    assert visitor.boxes_at("/h/") == [["/a/", "/b/"], ["/c/", "/d/", "/e/"]]
    assert boxes_in(visitor.response.text) == [["/a/", "/b/"], ["/c/", "/d/", "/e/"]]


def test_personal_boxes_with_different_names_share_no_tip_and_are_one_view(delivery, sync, tags):
    tags(TWO_NAMED)
    visitor = Visitor()
    visitor.open("/a/")
    assert visitor.boxes_at("/h/") == [["/b/", "/c/"], ["/d/", "/e/", "/f/"]]
    sync()
    assert len(live_views()) == 2


@pytest.mark.parametrize("name", ["", 'name="same"'])
def test_boxes_with_one_name_are_one_box_shown_twice(delivery, sync, tags, name):
    tags(f"{{% recommendation_box {name} count=2 %}}{{% recommendation_box {name} %}}")
    assert Visitor().boxes_at("/h/") == [["/a/", "/b/"], ["/a/", "/b/", "/c/"]]
    sync()
    assert live_views()[0].shown.count(",") == 2


def test_each_box_has_its_own_strategy(delivery, sync, tags):
    last = f"{Last.__module__}.Last"
    tags(f'{{% recommendation_box name="own" count=1 strategy="{last}" %}}{{% recommendation_box count=1 %}}')
    assert Visitor().boxes_at("/h/") == [["/caf%C3%A9/"], ["/a/"]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ('layout="grid"', "layout must be"),
        ('strategy="best"', "no strategy"),
        ("max_age_days=-1", "0 or more"),
        ('colour="red"', "colour"),
    ],
)
def test_wrong_option_costs_that_box_only_and_is_named(delivery, sync, tags, options, cause):
    tags(f"{{% recommendation_box name='bad' {options} %}}{{% recommendation_box %}}")
    assert Visitor().boxes_at("/h/") == [["/a/", "/b/", "/c/"]]
    sync()
    assert cause in Fault.objects.get().message


def test_own_template_may_query_the_database_under_asgi(delivery, sync, tags, settings):
    tags(
        '{% recommendation_box template="own.html" %}',
        own="{% load flatpages %}{% get_flatpages as all %}{{ all.count }} flat, {{ tips.0.url }}",
    )
    client, headers = AsyncClient(), {"User-Agent": BROWSER, "Origin": "http://testserver"}
    page = async_to_sync(client.get)("/h/", headers=headers).text
    if delivery == "script":
        message = report_for(page, "/h/", shown=[""])
        page = async_to_sync(client.post)(ENDPOINT, message, "application/json", headers=headers).text
    assert "0 flat, /a/" in page
