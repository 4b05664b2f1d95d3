import pytest
from django.template import RequestContext, Template
from django.utils import translation

from recommender_app import Tip, recommend, restore, withdraw
from recommender_app.engine.strategies import Pick
from tests.helpers import RANKED_SESSIONS, Visitor, live_views, report_for, tips_in
from tests.host.urls import PAGES


class Last:
    def __call__(self, model, trail, rules, count):
        return [Pick(len(model.pages) - 1, "it is the last page")]


@pytest.fixture
def tag(rf):
    def tag(arguments="", url="/h/", **context):
        source = f"{{% load recommender %}}{{% recommendation_box {arguments} %}}"
        return Template(source).render(RequestContext(rf.get(url), context))

    return tag


def test_heading_follows_the_language(sync, tag):
    assert "<h2>Tip! See also</h2>" in tag()
    with translation.override("nl"):
        assert "<h2>Tip! kijk ook bij</h2>" in tag()


def test_personal_box_has_the_tags_options_and_language(sync, tag):
    with translation.override("nl"):
        page = tag("count=2")
    [box] = Visitor().report(report_for(page, "/h/", shown=[""])).json()["boxes"]
    assert "kijk ook bij" in box
    assert tips_in(box) == ["/a/", "/b/"]


def test_count_0_only_tracks(sync, tag):
    page = tag("count=0")
    Visitor().report(report_for(page, "/h/"))
    sync()
    assert "recommender-box" not in page
    assert [view.shown for view in live_views()] == [""]


def test_nothing_to_show_gives_no_box(sync, tag):
    assert "recommender-box" not in tag(url="/unknown/")


def test_own_template(sync, tag, settings, tmp_path):
    (tmp_path / "own.html").write_text(
        "{% for tip in tips %}[{{ tip.title|upper }}: {{ tip.reason }}]{% endfor %}"
    )
    settings.TEMPLATES = [settings.TEMPLATES[0] | {"DIRS": [tmp_path]}]
    assert "[TITLE /A/: often read]" in tag('template="own.html"')


def test_missing_template_costs_the_box_only(sync, tag):
    assert "recommender-box" not in tag('template="missing.html"')


def test_titles_and_headings_stay_text(delivery, learn, sync, tag):
    learn([{"url": "/a/", "title": '<script>alert("{0}%s")</script>'}, {"url": "/b/", "title": "=1+1"}])
    sync()
    page = Visitor().get("/h/").text
    assert "&lt;script&gt;alert(&quot;{0}%s&quot;)&lt;/script&gt;" in page
    assert ">=1+1<" in page
    assert "<b>" not in tag("heading=heading", heading='"><b>')


def test_recommend_takes_a_trail_and_records_nothing(learn):
    learn(PAGES, RANKED_SESSIONS)
    tips = recommend(["/a/", "/unknown/", "https://example.org/c/?utm_source=x"], count=2, strategy="popular")
    assert tips == [Tip("/b/", "Title /b/", "often read"), Tip("/d/", "Title /d/", "often read")]
    assert not live_views()


@pytest.mark.parametrize("urls", [[], ["/unknown/"], ["/a/", "/unknown/"]])
def test_recommend_has_no_tips_off_the_catalogue(learn, urls):
    assert recommend(["/a/"]) == []
    learn(PAGES, RANKED_SESSIONS)
    assert recommend(urls) == []
    assert recommend(["/a/"])


def test_recommend_names_mistakes(db):
    with pytest.raises(ValueError, match="no strategy 'best'"):
        recommend(["/a/"], strategy="best")
    with pytest.raises(TypeError, match="list"):
        recommend("/a/")


def test_withdraw_and_restore_act_at_once(learn):
    learn(PAGES, RANKED_SESSIONS)
    withdraw("/a/")
    assert recommend(["/h/"], 1, "popular")[0].url == "/b/"
    restore("/a/")
    assert recommend(["/h/"], 1, "popular")[0].url == "/a/"


def test_own_strategy_by_dotted_path(learn):
    learn(["/a/", "/b/", "/c/"])
    assert recommend(["/a/"], strategy=f"{__name__}.Last") == [Tip("/c/", "Title /c/", "it is the last page")]


def test_tips_stay_on_their_site(learn, configure):
    configure(SITES=["https://one.example", "https://two.example"])
    learn(["/a/", "/b/", "https://two.example/a/", "https://two.example/c/"])
    assert [tip.url for tip in recommend(["/a/"])] == ["/b/"]
    assert [tip.url for tip in recommend(["https://two.example/a/"])] == ["/c/"]
