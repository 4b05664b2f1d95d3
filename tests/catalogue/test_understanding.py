import pytest

from recommender_app.catalogue.addresses import parse
from tests.catalogue.pages import SUBJECTS, alone, among_others, meta, page, sentence, teasers, understand

pytestmark = pytest.mark.usefixtures("example_site")

TITLED = {
    "name behind": lambda name: page(f"{name} — Garden 3.2 manual"),
    "name in front": lambda name: page(f"Garden: {name}"),
    "name at both ends": lambda name: page(f"Garden | {name} | Grow with us"),
    "name in og:title": lambda name: page(f"{name} - Garden", head=meta("og:title", f"{name} - Garden")),
    "masthead": lambda name: f"<title>Garden - {name}</title><h1>Garden</h1><h2>{name}</h2>",
    "permalink": lambda name: page(f"{name} | Garden", f'<h1>{name}<a href="#top">¶</a></h1>'),
    "one title": lambda name: page("Garden", f"<h1>{name}</h1>"),
    "one title and a masthead": lambda name: page("Garden", f"<h1>Garden</h1><h2>{name}</h2>"),
    "one title, heading above the content": lambda name: page(
        "Garden", "<h2>Care</h2>", outside=f"<header><h1>Garden</h1></header><div><h1>{name}</h1></div>"
    ),
    "for search engines": lambda name: page(f"Buy {name} | Cheap {name}", f"<h1>{name}</h1>"),
}


@pytest.mark.parametrize("make", TITLED.values(), ids=TITLED)
def test_title_is_the_pages_own_name(make):
    assert among_others(lambda subject: make(subject.title())).title == "Roses"


def test_dash_in_a_pages_own_name_stays():
    assert among_others(lambda one: page(f"All {one} - why {one} last | Garden")).title == (
        "All roses - why roses last"
    )


def test_what_many_pages_repeat_is_no_text_and_its_links_are_menu_links():
    def make(subject):
        menu = '<div><a href="/about/">About us</a></div><div>We use cookies to count visits.</div>'
        stock = f"<p>€{len(subject)}.95</p><p>In stock ({SUBJECTS.index(subject)} left)</p>"
        return page(subject, f'{menu}<p>Plant <a href="/care/{subject}/">{subject}</a> early.</p>{stock}')

    content = among_others(make)
    assert content.text == "Plant roses early."
    assert (content.links, content.menu_links) == ([parse("/care/roses/")], [parse("/about/")])


def test_description_picture_and_date_that_many_pages_share_are_none():
    head = meta("og:description", "The best garden site.") + meta("og:image", "/share.jpg")
    content = among_others(lambda one: page(one, f"<p>14 March 2026</p><p>{sentence(one)}</p>", head))
    assert (content.summary, content.image, content.date) == (sentence("roses"), "", None)


def test_description_made_by_a_formula_gives_way_to_the_opening():
    def make(subject, text):
        return page(subject, text, meta("description", f"Learn more about {subject}."))

    assert among_others(lambda one: make(one, sentence(one))).summary == sentence("roses")
    assert among_others(lambda one: make(one, "")).summary == "Learn more about roses."


def test_name_in_brackets_need_not_be_on_most_pages():
    pages = {f"/{one}/": page(f"{one} (Garden 3.2 manual)") for one in SUBJECTS}
    pages |= {f"/{number}/": page(f"Listing {number}") for number in range(20)}
    assert understand(pages)["/roses/"].title == "roses"


def test_pages_published_on_one_day_keep_their_date():
    pages = {f"/{number}/": page(number, f"<p>{number % 5 + 1} March 2026</p>") for number in range(30)}
    assert str(understand(pages)["/0/"].date) == "2026-03-01"


def test_opening_that_lists_repeat_is_still_the_pages_own():
    pages = {f"/tag/{one}/": page(f"Tag: {one}", teasers(["roses"])) for one in SUBJECTS}
    pages["/roses/"] = page(body=f"<p>{sentence('roses')}</p>")
    assert understand(pages)["/roses/"].summary == sentence("roses")


def test_each_language_has_its_own_template():
    pages = {f"/en/{number}/": page(f"Page {number} | Garden") for number in range(40)}
    pages |= {f"/nl/{one}/": page(f"{one} | Tuin").replace("lang=en", "lang=nl") for one in SUBJECTS[:4]}
    assert understand(pages)["/nl/roses/"].title == "roses"


ROSES = sentence("roses")


@pytest.mark.parametrize(
    ("description", "body", "summary"),
    [
        ("Red &amp;amp; &lt;b&gt;white&lt;/b&gt; roses [&amp;hellip;]", ROSES, "Red & white roses…"),
        ("Roses", ROSES, ROSES),
        (
            "[Updated on 2026-03-14: more kinds.] Looking after",
            f"<p>Note: this has moved here.<p>{ROSES}",
            ROSES,
        ),
        ("", f"<p>{ROSES} You will need these things:<ul><li>A bucket that holds ten litres.</ul>", ROSES),
        (
            "",
            f"<figure><figcaption>A rose in the morning light.</figure><pre>prune(all=True).</pre>{ROSES}",
            ROSES,
        ),
        ("", f"<p>Roses are hardy and easy to grow.<p>{ROSES}", f"Roses are hardy and easy to grow. {ROSES}"),
        (
            "",
            "<p>A shrub with thorns and scented flowers<p>Height",
            "A shrub with thorns and scented flowers",
        ),
        ("", f"{ROSES} " * 9, " ".join([ROSES] * 3)),
        ("", "thorn " * 99, " ".join(["thorn"] * 40) + "…"),
        (
            "",
            f"<p>Roses are hardy and easy to grow.<h2>Care</h2>{ROSES}",
            "Roses are hardy and easy to grow.",
        ),
        ("", "<div class=comment-respond>Be the first to write about these roses.</div>", ""),
        ("", "<p>€9.95<p>Add to basket", ""),
    ],
)
def test_summary(description, body, summary):
    assert alone(page(head=meta("description", description), body="<h1>Roses</h1>" + body)).summary == summary


def test_summary_skips_a_notice_above_the_heading_but_not_an_introduction_above_chapters():
    assert alone(page(body=f"<p>We are closed on Monday this week.<h1>Roses</h1>{ROSES}")).summary == ROSES
    chapters = f"<h1>1. Soil</h1>{sentence('soil')}<h1>2. Water</h1>"
    assert alone(page(body=f"<p>{ROSES}</p>{chapters}")).summary == ROSES
