import json
from datetime import date, timedelta
from types import SimpleNamespace

import pytest

from recommender_app import recommend
from recommender_app.api import public, search_budget
from recommender_app.api.public_shapes import TAG_OPTIONS, Options
from recommender_app.models import View
from recommender_app.serving.box import Box
from recommender_app.serving.recommend import Tip
from tests.api.test_public import API, report
from tests.helpers import GOOGLEBOT, boxes_in, live_views
from tests.host.urls import PAGES
from tests.serving.test_box import Last

OWN = f"{Last.__module__}.Last"
CARD = {
    "url": "/a/",
    "title": "Rye <b>",
    "summary": "A dark bread.",
    "image": "/media/rye.png",
    "date": "2026-05-04",
    "section": "Breads",
    "extra": {"price": "4.50"},
}
DETAILS = {
    "/c/": {"section": "Breads", "date": str(date.today() - timedelta(60))},
    "/d/": {"section": "Breads", "date": str(date.today())},
    "/f/": {"section": "News", "date": str(date.today())},
    "/h/": {"section": "News"},
}
DATED = [{"url": url} | DETAILS.get(url, {}) for url in PAGES]


@pytest.fixture(params=["tips", "views"])
def ask(request, sync, client):
    """The same question through either endpoint."""

    def ask(url="/h/", **options):
        if request.param == "views":
            return report(url, **options)
        return client.get(f"{API}tips/", {"url": url, **options})

    return ask


def urls(box):
    return [tip["url"] for tip in box["tips"]]


def test_api_takes_every_option_of_the_tag_but_the_template():
    assert set(Options().fields) == TAG_OPTIONS == {"count", "heading", *Box.of.__kwdefaults__} - {"language"}


def test_tip_has_every_field(ask, learn, sync):
    learn([CARD, *PAGES[1:]])
    sync()
    tip = ask().json()["tips"][0]
    assert (tip, tuple(tip)) == (CARD | {"reason": "often read"}, Tip._fields)


@pytest.mark.parametrize("layout", ["list", "cards"])
def test_html_is_what_the_tag_writes(ask, tags, client, layout):
    tags(f'{{% recommendation_box 2 "<i>More" name="n" layout="{layout}" %}}')
    answer = ask(count=2, heading="<i>More", name="n", layout=layout, html=True).json()
    assert (answer["heading"], boxes_in(answer["html"])) == ("<i>More", [["/a/", "/b/"]])
    assert "<i>" not in answer["html"]
    assert answer["html"] in client.get("/h/").text


def test_html_never_comes_from_the_projects_own_template(ask, tags, tmp_path):
    (tmp_path / "recommender_app").mkdir()
    tags("", **{"recommender_app/box": "for members only"})
    assert boxes_in(ask(html=True).json()["html"]) == [["/a/", "/b/", "/c/"]]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"only": "/g/*"}, ["/g/"]),
        ({"only": "/g/* /e/"}, ["/e/", "/g/"]),
        ({"only": ["/g/*", "/e/"]}, ["/e/", "/g/"]),
        ({"section": "Breads"}, ["/c/", "/d/"]),
        ({"section": "same"}, ["/f/"]),
        ({"max_age_days": 30}, ["/d/", "/f/"]),
        ({"max_age_days": 30, "section": "Breads"}, ["/d/"]),
    ],
)
def test_filters(ask, learn, sync, options, expected):
    learn(DATED)
    sync()
    assert urls(ask(**options).json()) == expected


def test_anywhere_gives_tips_where_the_address_is_no_page(ask):
    assert urls(ask("/leden/dossier/").json()) == []
    assert urls(ask("/leden/dossier/", anywhere=True).json()) == ["/a/", "/b/", "/c/"]


def test_stored_view_holds_nothing_of_an_address_that_is_no_page(sync):
    trail = report("/a/").json()["trail"]
    for url, error in [("/reset/anna/", False), ("/reset/bram/", False), ("/h/", True)]:
        answer = report(url, trail=trail, error=error, boxes=[{}, {"name": "lost", "anywhere": True}]).json()
        assert list(map(urls, answer["boxes"])) == [[], ["/b/", "/c/", "/d/"]]
    sync()
    assert View.objects.filter(imported=False).count() == 2  # so the three had one key


def test_strategy_of_the_settings_may_be_named(ask, configure, sync):
    assert ask(strategy=OWN).status_code == 400
    configure(STRATEGY_OPTIONS={OWN: {}})
    sync()
    assert urls(ask(strategy=OWN, count=1).json()) == ["/caf%C3%A9/"]


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("layout", "grid", "'list' or 'cards'"),
        ("strategy", "best", "popular"),
        ("strategy", "collections.Counter", "the settings name"),
        ("strategy", "exploratory:selection=greedy", "without options"),
        ("template", "admin/base.html", "own tag"),
        ("name", "n" * 41, "40"),
        ("name", "two\nlines", "one line"),
        ("heading", "h" * 501, "500"),
        ("only", "breads", "starts with /"),
        ("only", " ".join(["/a/"] * 21), "20"),
        ("max_age_days", -1, "greater than or equal to 0"),
        ("max_age_days", "soon", "integer"),
        ("anywhere", "perhaps", "boolean"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_wrong_option_is_named(client, option, value, cause):
    for response, path in [
        (client.get(f"{API}tips/", {"url": "/h/", option: value}), option),
        (report("/h/", **{option: value}), option),
        (report("/h/", boxes=[{}, {option: value}]), f"boxes.1.{option}"),
    ]:
        assert response.status_code == 400
        assert cause in response.json()["invalid"][path]


def test_patterns_that_read_all_paths_are_limited_for_the_whole_request(sync):
    boxes = [{"only": "*a/ *b/ *c/"}, {"only": "*a/ *d/ /e/*"}]
    assert report("/h/", boxes=boxes).status_code == 200
    assert "together" in report("/h/", boxes=[*boxes, {}], only="*e/").json()["invalid"]["boxes.2.only"]


def test_null_option_gets_the_default(sync):
    assert urls(report("/h/", **dict.fromkeys(TAG_OPTIONS)).json()) == ["/a/", "/b/", "/c/"]


def test_named_boxes_share_no_tip_and_are_one_view(sync, django_assert_num_queries):
    boxes = [{"name": "one", "heading": "One"}, {"name": "two", "count": 3}, {"name": "one", "count": 1}]
    trail = report("/a/").json()["trail"]
    with django_assert_num_queries(0):
        answer = report("/h/", trail=trail, count=2, boxes=boxes, html=True).json()
    expected = [["/b/", "/c/"], ["/d/", "/e/", "/f/"], ["/b/"]]
    assert list(map(urls, answer["boxes"])) == expected
    assert boxes_in("".join(box["html"] for box in answer["boxes"])) == expected
    assert (answer["heading"], urls(answer)) == ("One", expected[0])
    sync()
    assert [json.loads(view.boxes or "{}") for view in live_views()] == [{}, {"one": 2, "two": 3}]


def test_bot_gets_named_boxes_too(sync):
    answer = report("/h/", GOOGLEBOT, count=1, boxes=[{"name": "one"}, {"name": "two"}]).json()
    assert [(box["name"], urls(box)) for box in answer["boxes"]] == [("one", ["/a/"]), ("two", ["/b/"])]


def test_no_boxes_only_records_and_too_many_are_refused(sync):
    answer = report("/h/", boxes=[]).json()
    assert (answer["tips"], answer["boxes"], answer["recorded"], "view" in answer) == ([], [], True, False)
    assert "10" in report("/h/", boxes=[{}] * 11).json()["invalid"]["boxes"]


def test_callers_together_get_only_so_many_new_searches_a_minute(ask, monkeypatch):
    monkeypatch.setattr(search_budget, "PATHS_A_MINUTE", 2 * search_budget.FEWEST_PATHS)
    monkeypatch.setattr(search_budget, "time", clock := SimpleNamespace(monotonic=lambda: 30))
    public.search_budget.cache_clear()

    def tips(pattern):
        return urls(ask(only=pattern).json())

    assert [tips("*/a/*"), tips("*/b/*"), tips("*/c/*")] == [["/a/"], ["/b/"], []]
    assert report("/h/", only="*/c/*").json()["recorded"]
    assert [tips("*/a/*"), tips("/c/*")] == [["/a/"], ["/c/"]]
    assert [tip.url for tip in recommend(["/h/"], only="*/d/*")] == ["/d/"]
    clock.monotonic = lambda: 90
    assert tips("*/c/*") == ["/c/"]
