import codecs
import json
import random

import pytest

from recommender_app.catalogue.addresses import parse
from recommender_app.catalogue.reading import resolve
from recommender_app.catalogue.reading.clues import Clues
from recommender_app.catalogue.reading.links import Links
from tests.catalogue.pages import alone, document, meta, page, sentence, teasers

pytestmark = pytest.mark.usefixtures("example_site")


def linked_data(**thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


@pytest.mark.parametrize(
    ("title", "encoding", "label", "start"),
    [
        ("“Soup” for €4", "cp1252", "ISO-8859-1", b""),
        ("“Soup” for €4", "cp1252", "", b""),
        ("“Soup” for €4", "utf-8", "", b""),
        ("“Soup” for €4", "utf-8", "no-such-thing", b""),
        ("“Soup” for €4", "utf-8", "latin1", codecs.BOM_UTF8),
        ("“Soup” for €4", "utf-16-le", "", codecs.BOM_UTF16_LE),
        ("“Soup” for €4", "utf-8", "", b"<meta charset=utf-16>"),
        ("鐵觀音", "gbk", "gb2312", b""),
        ("Пирог", "cp1251", "", b'<meta http-equiv=content-type content="text/html; charset=windows-1251">'),
        ("Пирог", "koi8-r", "koi8-r", b"<meta charset=utf-8>"),
    ],
)
def test_charset_is_read_as_a_browser_does(title, encoding, label, start):
    body = start + page(title).encode(encoding)
    assert document(body, content_type=f"text/html; charset={label}").reading.raw_title == title


@pytest.mark.parametrize(
    ("content", "target"),
    [("0; url=/nl/", "/nl/"), ("0;URL='../nl/'", "/nl/"), ("300; url=/nl/", None), ("0", None)],
)
def test_only_an_instant_refresh_leads_on(content, target):
    found = document(page(head=f'<meta http-equiv="Refresh" content="{content}">'))
    assert found.refresh == (target and parse(target))


def test_canonical_may_come_from_a_header_and_translations_from_links():
    head = '<link rel=alternate hreflang=nl href="/nl/rozen/"><link rel=alternate href="/feed/">'
    found = document(page(head=head), link='</a.css>; rel=preload, </rose/>; rel="canonical"')
    assert (found.canonical, found.alternates) == (parse("/rose/"), [parse("/nl/rozen/")])


def test_nofollow_links_are_not_followed_also_with_a_page_number():
    body = '<a rel=nofollow href="/basket/add/?p=12">Buy</a><a href="/hedges/">Hedges</a>'
    assert document(page(body=body)).follow == [parse("/hedges/")]


def test_links_lead_where_urljoin_says():
    dice = random.Random(1)
    pieces = [
        "a",
        "b.html",
        "/",
        "/",
        "../",
        "../",
        "./",
        ".",
        "?x=1",
        "#top",
        "é",
        "https://example.com",
        " ",
    ]
    for _ in range(3000):
        path = dice.choice(["/", "/a/", "/a/b.html", "/a/b/c/", "/a//b/", "/caf%C3%A9/"])
        href = "".join(dice.choices(pieces, k=dice.randrange(5)))
        expected = resolve("https://example.com" + path, href.partition("#")[0], "example.com")
        assert Links(parse(path), "").to(href) == expected, (path, href)


def test_text_keeps_words_whole_and_apart():
    body = (
        "<h1>Ro<b>ses</b><a href='#top'>¶</a></h1><ul><li>red<li>white<br>pink</ul><table><td>a<td>b</table>"
    )
    assert alone(page(body=body)).text == "Roses red white pink a b"


def test_ignored_part_gives_no_text_picture_or_heading_but_its_links_are_followed():
    ignored = '<div data-kijkook-ignore><h1>Sale</h1><img src="/sale.jpg"><a href="/sale/">Shears</a></div>'
    html = page("", ignored + "<h2>Roses</h2>")
    content = alone(html)
    assert (content.title, content.text, content.image, content.links) == ("Roses", "Roses", "", [])
    assert document(html).follow == [parse("/sale/")]


@pytest.mark.parametrize("wrapper", ["<main data-kijkook-ignore>", "<div data-kijkook-ignore><main>"])
def test_all_content_can_be_ignored(wrapper):
    assert alone(f"<title>Roses</title>{wrapper}<p>{sentence('roses')}").text == ""


def test_tags_overrule_what_is_read():
    says = {"title": "Our roses", "summary": "Red.", "image": "red.jpg", "date": "2026-03-14T09:00"}
    says |= {"section": "Flowers", "price": "9.95", "tip": "no"}
    head = "".join(f'<meta name="kijkook:{name}" content="{value}">' for name, value in says.items())
    content = alone(page(head=head + meta("og:image", "/other.jpg"), body=sentence("roses")))
    assert (content.title, content.summary, content.image) == ("Our roses", "Red.", "/roses/red.jpg")
    assert (str(content.date), content.section, content.unfit) == ("2026-03-14", "Flowers", "site-says")
    assert content.extra == {"price": "9.95"}


def test_empty_tag_means_none():
    head = meta("kijkook:image", "") + meta("kijkook:summary", "") + meta("og:image", "/red.jpg")
    content = alone(page(head=head, body=sentence("roses")))
    assert (content.image, content.summary) == ("", "")


SRCSET = "/s.jpg 150w, /m.jpg 640w,/l.jpg 1400w, /full.jpg 5000w"


@pytest.mark.parametrize(
    ("head", "body", "picture"),
    [
        (meta("og:image", "https://example.com/a.jpg"), "<img src=/b.jpg>", "/a.jpg"),
        (meta("og:image", "//cdn.example.org/a.jpg"), "", "https://cdn.example.org/a.jpg"),
        ("", f'<img src=/full.jpg srcset="{SRCSET}">', "/m.jpg"),
        (meta("og:image", "/full.jpg"), f'<img src=/l.jpg srcset="{SRCSET}">', "/m.jpg"),
        ("", '<img srcset="/s.jpg 200w, /l.jpg 1200w">', "/l.jpg"),
        ("", '<img srcset="/w_600,h_400/a.jpg 600w, /w_3000,h_2000/a.jpg 3000w">', "/w_600,h_400/a.jpg"),
        ("", '<img width=300 src=/s.jpg srcset="/s.jpg, /m.jpg 2x, /l.jpg 4x">', "/m.jpg"),
        ("", f'<picture><source srcset="{SRCSET}">\n<img src=/full.jpg></picture>', "/m.jpg"),
        ("", '<img src="data:image/gif;base64,R0lG" data-src=/a.jpg>', "/a.jpg"),
        (
            "".join(meta("og:image", f"/{w}.jpg") + meta("og:image:width", w) for w in (4000, 700, 50)),
            "",
            "/700.jpg",
        ),
        (meta("og:image", "/a.jpg") + meta("og:image", "/b.jpg"), "", "/a.jpg"),
        (
            linked_data(**{"@type": "Recipe"}, image=[{"url": f"/{w}.jpg", "width": w} for w in (3000, 600)]),
            "",
            "/600.jpg",
        ),
        (linked_data(**{"@type": "Organization"}, image="/office.jpg"), "", ""),
        (meta("og:image", "javascript:alert(1)"), '<img src="data:image/png;base64,AAAA">', ""),
        (meta("kijkook:image", "ftp://example.com/a.jpg"), "", ""),
        (meta("og:image", "/static/site-logo.png"), "<img src=/a.jpg width=40><img src=/no_image.png>", ""),
        ("", "<img class=callout src=/1.png><a href=/hedges/><img src=/hedges.jpg></a>", ""),
        ("", "<a href=/large.jpg><img src=/a.jpg></a>", "/a.jpg"),
        ("", "<a href=/roses/><img src=/a.jpg></a>", "/a.jpg"),
    ],
)
def test_picture(head, body, picture):
    assert alone(page(head=head, body=body)).image == picture


@pytest.mark.parametrize(
    ("path", "head", "body", "date"),
    [
        ("/roses/", meta("article:published_time", "2026-03-14T23:00:00+01:00"), "", "2026-03-14"),
        ("/roses/", linked_data(**{"@type": "NewsArticle"}, datePublished="2026-03-14"), "", "2026-03-14"),
        ("/2026/03/14/roses/", "", "", "2026-03-14"),
        ("/roses/", "", "<time datetime=2026-03-14>Saturday</time>", "2026-03-14"),
        ("/roses/", "", "<p>14 maart 2026</p>", "2026-03-14"),
        ("/roses/", "", "<p>March 14th, 2026</p>", "2026-03-14"),
        ("/roses/", "", "<p>03/04/2026</p>", "None"),
        ("/roses/", meta("date", "2026-02-31"), "", "None"),
        ("/roses/", "", "<p>This rose was first grown on 14 March 1926.</p>", "None"),
        ("/roses/", "", "<p>Changes since 2026-03-14:</p>", "None"),
        ("/roses/", "", teasers(["hedges"]) + "<time>2026-03-14</time>", "None"),
    ],
)
def test_date(path, head, body, date):
    assert str(alone(page(head=head, body="<h1>Roses</h1>" + body), path).date) == date


CRUMBS = '<ol class=breadcrumb><li><a href="/">Home</a><li><a href="/c/7/">Flowers</a><li>Roses</ol>'


@pytest.mark.parametrize(
    ("path", "html", "section"),
    [
        ("/garden/roses/", page(head=meta("article:section", "Flowers")), "Flowers"),
        ("/garden/roses/", page(outside=CRUMBS), "Flowers"),
        ("/roses/", page(body='<a rel="category tag" href="/category/7/">Flowers</a>'), "Flowers"),
        ("/en/garden/roses.html", page(), "garden"),
        ("/garden/", page(body='<a href="roses/">Roses</a>'), "garden"),
        ("/garden/index.html", page(body='<a href="roses.html">Roses</a>'), "garden"),
        ("/roses/", page(), ""),
        ("/2026/03/roses/", page(), ""),
    ],
)
def test_section(path, html, section):
    assert alone(html, path).section == section


def test_clues_survive_being_stored():
    clues = document(page(body=teasers() + "<form><input name=q></form>")).reading.clues
    assert Clues.unpack(clues.pack()) == clues
