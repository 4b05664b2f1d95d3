import pytest
from django.http import HttpResponse
from django.template import engines
from django.urls import include, path

from tests.api.test_boxes import CARD, DATED
from tests.helpers import Visitor, live_views
from tests.host.urls import PAGES

urlpatterns = [
    path("recommender/", include("recommender_app.urls")),
    path(
        "<name>/",
        lambda request, name: HttpResponse(engines["jinja2"].get_template("page").render({}, request)),
    ),
]


@pytest.fixture
def jinja(sync, delivery, settings, tmp_path):
    """A function that makes this a project with only Jinja2, and with these templates."""

    def jinja(page, **others):
        for name, text in (others | {"page": page}).items():
            (tmp_path / name).write_text(text)
        options = {"extensions": ["recommender_app.jinja.RecommenderExtension"]}
        backend = "django.template.backends.jinja2.Jinja2"
        settings.TEMPLATES = [{"BACKEND": backend, "DIRS": [tmp_path], "OPTIONS": options}]
        settings.ROOT_URLCONF = __name__

    return jinja


def test_project_with_only_jinja2(sync, jinja):
    jinja("{{ recommendation_box(count=2, heading='<i>'|safe) }}")
    visitor = Visitor()
    assert (visitor.open("/a/"), visitor.open("/h/")) == (["/b/", "/c/"], ["/b/", "/c/"])
    assert "<h2>&lt;i&gt;</h2>" in visitor.response.text
    sync()
    assert len(live_views()) == 2


def test_named_boxes_share_no_tip(jinja):
    jinja(
        "{{ recommendation_box(name='one', count=2, strategy='popular') }}"
        "{{ recommendation_box(name='two', layout='cards') }}"
    )
    visitor = Visitor()
    visitor.open("/a/")
    assert visitor.boxes_at("/h/") == [["/b/", "/c/"], ["/d/", "/e/", "/f/"]]


def test_filters_and_anywhere(jinja, learn, sync):
    learn(DATED)
    sync()
    jinja(
        "{{ recommendation_box(name='listed', only=['/g/*', '/e/'], anywhere=true) }}"
        "{{ recommendation_box(name='recent', section='Breads', max_age_days=30) }}"
    )
    assert Visitor().boxes_at("/h/") == [["/e/", "/g/"], ["/d/"]]
    assert Visitor().boxes_at("/no-page/") == [["/e/", "/g/"]]


def test_variable_that_is_not_defined_gives_the_default(jinja):
    options = [
        "count",
        "heading",
        "template",
        "name",
        "layout",
        "strategy",
        "only",
        "section",
        "max_age_days",
    ]
    jinja(f"{{{{ recommendation_box({', '.join(f'{name}=missing' for name in options)}) }}}}")
    visitor = Visitor()
    assert visitor.open("/h/") == ["/a/", "/b/", "/c/"]
    assert "<h2>Tip! See also</h2>" in visitor.response.text


def test_own_template_gets_every_field(jinja, learn, sync):
    learn([CARD, *PAGES[1:]])
    sync()
    fields = ["url", "title", "reason", "summary", "image", "date.year", "section", "extra['price']"]
    own = "{{ heading }}|{{ name }}|{{ layout }}" + "".join(f"|{{{{ tips[0].{one} }}}}" for one in fields)
    jinja("{{ recommendation_box(heading='More', name='n', layout='cards', template='own') }}", own=own)
    visitor = Visitor()
    visitor.open("/h/")
    expected = "More|n|cards|/a/|Rye &lt;b&gt;|often read|A dark bread.|/media/rye.png|2026|Breads|4.50"
    assert expected in visitor.response.text
