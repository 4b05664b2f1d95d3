import json
import random
import sys

import pytest

from recommender_app.catalogue.reading.nesting import affordable_part
from recommender_app.catalogue.reading.parsing import tree_of
from tests.catalogue.pages import alone, document, page

pytestmark = pytest.mark.usefixtures("example_site")

TAGS = "a article base body div form h1 h2 img input li link main meta p picture pre source svg table td time"
NAMES = "href src srcset content datetime width class rel lang role type charset data-kijkook-ignore itemprop"
VALUES = [
    *("", "0", "/", "#", "//", "../..", "http://[", "http://example.com:x/", "%00%ff", "\0", "²", "?page=9"),
    *(
        "a 0w, b 1.2.3x, c .x",
        "2026-13-45",
        "0;url=",
        "main",
        "breadcrumb",
        "category",
        "canonical",
        "password",
    ),
    *("datePublished", "utf-7", "&#xD800;", "9" * 5000, "Roses | Garden: (1) -", "javascript:x"),
]
METAS = "og:image og:image:width og:title description date refresh kijkook:date kijkook:image kijkook: robots"
KEYS = "@graph @id image url width name item itemListElement position description datePublished mainEntity"


def some_json(dice, depth=3):
    kind = dice.randrange(4) if depth else 0
    if kind < 2:
        return dice.choice([*VALUES, None, 1e999, -1, True, "\ud800"])
    if kind == 2:
        return [some_json(dice, depth - 1) for _ in range(dice.randrange(3))]
    thing = {key: some_json(dice, depth - 1) for key in dice.sample(KEYS.split(), 5)}
    return thing | {"@type": dice.choice(["Article", "BreadcrumbList", ["WebPage"], None])}


def some_html(dice):
    tag, value = dice.choice(TAGS.split()), dice.choice(VALUES)
    attributes = " ".join(f'{name}="{dice.choice(VALUES)}"' for name in dice.sample(NAMES.split(), 3))
    return dice.choice(
        [
            *(
                f"<{tag} {attributes}>",
                f"<{tag} {attributes}>",
                f"<{tag} href src class>",
                f"</{tag}>",
                value,
            ),
            f'<meta name="{dice.choice(METAS.split())}" content="{value}">',
            f"<script type=application/ld+json>{json.dumps(some_json(dice))}</script>",
            dice.choice([f"<title>{value}</title>"] * 20 + ["<!--", "<frameset>", "<plaintext>", "<a b='"]),
        ]
    )


def test_any_bytes_can_be_read_and_understood():
    dice = random.Random(12)
    for _ in range(600):
        body = bytearray("".join(some_html(dice) for _ in range(dice.randrange(40))).encode())
        for _ in range(dice.randrange(3) if body else 0):
            body[dice.randrange(len(body))] = dice.randrange(256)
        content = alone(bytes(body))
        assert content.image == "" or content.image.lower().startswith(("/", "http://", "https://"))
        assert not content.image.startswith("//")


def test_deeply_nested_json_is_left_alone():
    script = f"<script type=application/ld+json>{'[' * 100_000}</script>"
    assert alone(page(head=script)).title == "Roses"


def numbered(pattern, count):
    return "".join(pattern.format(number) for number in range(count))


COSTLY = {
    "nested": lambda count: "<div>" * count,
    "unknown tags": lambda count: "<x>" * count + "</p>" * count,
    "closed in the wrong order": lambda count: "<span><div></span></div>" * count,
    "closed in comments": lambda count: "<div><!-- </div> -->" * count,
    "closed as in XML": lambda count: "<div/>" * count,
    "items of two kinds": lambda count: "<li><dd>" * count,
    "in a drawing": lambda count: "<svg>" + "<input>" * count,
    "unclosed links": lambda count: "<a href=#a><div>" * count,
    "copied formatting": lambda count: "<p>" + numbered("<b id={}>", 1500) + "<p>x" * (count // 10),
    "attributes": lambda count: "<p " + numbered("a{} ", count) + ">",
    "attributes of the body": lambda count: numbered("<body a{}>", count),
}


@pytest.mark.parametrize("shape", COSTLY.values(), ids=COSTLY)
def test_page_that_would_take_quadratic_time_is_cut_off_at_a_fixed_place(shape):
    large, larger = (page(body="<p>Start</p>" + shape(count)) for count in (30_000, 60_000))
    assert len(affordable_part(large)) == len(affordable_part(larger)) < len(large)
    assert alone(larger).text.startswith("Start")


@pytest.mark.parametrize(
    "row",
    [
        "<tr><td><a href=/a/><code>a</code></a><td>b<br>",
        "<ul><li>a<li>b</ul>",
        "<div><svg><path d='M 1'/></svg><p>a</div>",
    ],
)
def test_long_ordinary_page_is_read_to_its_end(row):
    html = page(body=f"<div data-state='{'a ' * 50_000}'><table>{row * 10_000}</table><a href=/end/>End</a>")
    assert document(html).follow[-1].path == "/end/"


def steps_to_understand(html):
    """The calls made, and the nodes that the parser makes. Unlike time, these are the same in every run."""
    calls = []
    sys.setprofile(lambda *event: calls.append(None))
    try:
        alone(html)
    finally:
        sys.setprofile(None)
    return len(calls) + len(tree_of(html).css("*"))


def test_work_grows_no_faster_than_the_page():
    dice = random.Random(5)
    for _ in range(25):
        piece = "".join(some_html(dice) for _ in range(6)).replace("9" * 5000, "9")
        assert steps_to_understand(piece * 400) < 5 * steps_to_understand(piece * 100), piece
