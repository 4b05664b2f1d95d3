import pytest
from django.template import RequestContext, Template
from django.utils import translation
from selectolax.lexbor import LexborHTMLParser

RYE = {"title": "Rye", "summary": "Dark.", "image": "/rye.jpg", "date": "2024-09-30", "section": "Breads"}


@pytest.fixture
def box(learn, sync, rf):
    """The box on /a/, whose first tip has these fields."""

    def box(options, **fields):
        learn([{"url": "/a/", "title": "Home"}, {"url": "/b/"} | RYE | fields])
        sync()
        source = f'{{% load recommender %}}{{% recommendation_box layout="cards" {options} %}}'
        return LexborHTMLParser(Template(source).render(RequestContext(rf.get("/a/")))).css_first("nav")

    return box


@pytest.mark.parametrize(("language", "date"), [("en", "Sept. 30, 2024"), ("nl", "30 september 2024")])
def test_card_has_picture_title_summary_and_a_date_in_the_pages_language(box, language, date):
    with translation.override(language):
        card = box("").css_first("li")
    assert [card.css_first(part).text() for part in ("a", "p", "time")] == ["Rye", "Dark.", date]
    assert card.css_first("time").attributes == {"datetime": "2024-09-30"}
    assert card.css_first("a").attributes == {"href": "/b/"}
    assert card.css_first("img").attributes["src"] == "/rye.jpg"


def test_every_field_of_a_card_stays_text(box):
    text = '"><b onclick="x">{{ 1 }}'
    nav = box(f"name='{text[:6]}'", title=text, summary=text, image=f"/{text}")
    assert not nav.css("b, [onclick], [style], script")
    assert nav.css_first("a").text() == nav.css_first("p").text() == text
    assert nav.attributes["data-name"] == text[:6]


@pytest.mark.parametrize("image", ["javascript:alert(1)", " JaVa\tScript:alert(1)", "data:text/html,x"])
def test_picture_is_a_web_address_or_nothing(box, image):
    card = box("", image=image).css_first("li")
    assert not card.css("img")


def test_own_template_gets_every_field(box, settings, tmp_path):
    (tmp_path / "own.html").write_text(
        "<nav><p>{{ heading }}|{{ name }}|{{ layout }}|{{ count }}|{% for tip in tips %}{{ tip.url }}|"
        "{{ tip.title }}|{{ tip.reason|yesno }}|{{ tip.summary }}|{{ tip.image }}|{{ tip.date.year }}|"
        "{{ tip.section }}|{{ tip.extra.price }}{% endfor %}</p><ul>{{ items }}</ul></nav>"
    )
    settings.TEMPLATES = [settings.TEMPLATES[0] | {"DIRS": [tmp_path]}]
    nav = box('count=1 template="own.html" name="breads" heading="More"', extra={"price": "4.50"})
    assert nav.css_first("p").text() == "More|breads|cards|1|/b/|Rye|yes|Dark.|/rye.jpg|2024|Breads|4.50"
    assert nav.css_first("li.recommender-card a").text() == "Rye"
