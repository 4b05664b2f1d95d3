import pytest

from tests.catalogue.pages import SUBJECTS, alone, among_others, meta, page, sentence, teasers

pytestmark = pytest.mark.usefixtures("example_site")

ARTICLE = "".join(f"<p>{sentence(subject)}</p>" for subject in SUBJECTS)
FIELDS = "<form><input name=name><textarea name=message></textarea></form>"
BUY = '<form action="/basket/add/"><input type=number name=quantity></form>'
LINKS = "".join(f'<li><a href="/{number}/">Plant {number}x</a>' for number in range(20))
PRODUCTS = "".join(f'<h3><a href="/{number}/">Pot {number}x</a></h3>{BUY}' for number in range(20))
CODE = "<pre>" + "def prune(rose): ...\n" * 30 + "</pre>"
LINKED_ARTICLE = "".join(
    f'<p>{ARTICLE[3:70]} <a href="/{n}/">{"see the figures " * 2}</a>.' for n in range(20)
)
SMALL_PRINT = "<p>We keep your personal data for a year, and place cookies only with your consent.</p>"

UNFIT = [
    ("form", "/red-rose/reviews/add/", page("Red rose", FIELDS)),
    ("form", "/ask-us/", page("Ask us", FIELDS)),
    ("basket", "/basket/", page("Basket", "<p>Your basket is empty.</p>")),
    ("basket", "/winkelwagen/", page("Overzicht")),
    ("search", "/search/", page("Search", "<form><input name=q></form>")),
    ("list", "/page/2/", page("Garden", teasers())),
    ("list", "/tag/pruning/", page("Pruning", teasers())),
    ("list", "/author/editors/", page("The editors", teasers())),
    ("list", "/2026/03/", page("March 2026", teasers())),
    ("list", "/product-category/pots/", page("Pots", PRODUCTS)),
    ("list", "/topics/pots/", f'<body class="archive tax-topic"><h1>Pots</h1>{ARTICLE}'),
    ("list", "/en/", page("Home", "<a href=a>Roses</a> <a href=b>Hedges</a> <a href=c>Ponds</a>")),
    ("list", "/feed/", f"<rss><channel><title>Garden</title><description>{sentence('roses')}"),
    ("index", "/genindex.html", page("Index", LINKS)),
    ("index", "/catalogue/", page("All products", PRODUCTS)),
    ("index", "/org/garden/class-use/Rose.html", page("Uses of Class Rose", "No usage of Rose")),
    ("source", "/_modules/garden.html", page("garden", CODE)),
    ("attachment", "/roses/img_01/", '<body class="attachment attachmentid-7"><img src="/img_01.jpg">'),
    ("missing", "/gone/", page("Page not found")),
    ("missing", "/weg/", page("Tuin", "<p>Helaas, deze pagina bestaat niet meer.</p>")),
    ("index", "/offers/spring/", page("Spring offer", f"<p>{sentence('roses')}</p>" * 3 + PRODUCTS)),
    ("legal", "/about/small-print/", page("Terms & Conditions", ARTICLE)),
    ("legal", "/voorwaarden.html", page("Algemene voorwaarden", ARTICLE)),
    ("legal", "/cookies/", page("Cookies", SMALL_PRINT)),
    ("legal", "/privacy-policy/", page("How we treat your data", SMALL_PRINT)),
    ("site-says", "/roses/", page("Roses", ARTICLE, meta("kijkook:tip", "No"))),
]
FIT = [
    ("/", page("Home", ARTICLE + LINKS)),
    ("/roses/", page("Roses", ARTICLE + FIELDS)),
    ("/roses/", page("Roses", ARTICLE + teasers() + teasers(["moss", "ivy", "oaks"]))),
    ("/red-rose/", page("Red rose", BUY)),
    ("/basket/", page("Basket", BUY + "<img src=/wicker.jpg>")),
    ("/cookies/", page("Cookies", "<p>We bake our cookies every morning.</p>" + ARTICLE)),
    ("/manual/terms/", page("Terms", ARTICLE)),
    ("/news/privacy/", page("Privacy", SMALL_PRINT, meta("article:published_time", "2026-03-14"))),
    ("/red-rose/", page("Red rose", f"<img src=/rose.jpg><p>{sentence('roses')}</p>{BUY}{PRODUCTS}")),
    ("/manual/search/", page("Search", ARTICLE)),
    ("/manual/tags/", page("Tags", ARTICLE)),
    ("/roses/page/2/", page("Roses, page 2", ARTICLE)),
    ("/errors/404/", page("Page not found", ARTICLE)),
    ("/heat-index/", page("Heat index", LINKED_ARTICLE)),
    ("/src/pruning/", page("Pruning", ARTICLE + CODE)),
    ("/old/", f'<body class="archive"><h1>Old roses</h1>{ARTICLE}'),
    ("/tag/pruning/", page("Pruning", teasers(), meta("kijkook:tip", "yes"))),
]


@pytest.mark.parametrize(("reason", "path", "html"), UNFIT, ids=[path for _, path, _ in UNFIT])
def test_unfit_page_has_its_reason(reason, path, html):
    assert alone(html, path).unfit == reason


@pytest.mark.parametrize(("path", "html"), FIT, ids=[path for path, _ in FIT])
def test_page_that_only_looks_unfit_is_fit(path, html):
    assert alone(html, path).unfit == ""


def test_form_that_every_page_has_makes_none_a_form():
    assert among_others(lambda subject: page(subject, f"<p>{sentence(subject)}</p>{FIELDS}")).unfit == ""
