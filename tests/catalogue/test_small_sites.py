"""Small sites, from the crawl to the box, with no settings."""

from recommender_app import recommend
from tests.catalogue.scripted import html, sitemap, titles
from tests.helpers import run

TEXTS = {
    "/tulips/": "Plant tulip bulbs in the autumn, deep in well drained garden soil.",
    "/crocus/": "Plant crocus bulbs in the autumn, in the soil of a garden lawn.",
    "/soup/": "Simmer leeks and potatoes in stock, and season the soup with pepper.",
    "/stew/": "Simmer beef and onions in stock, and season the stew with pepper.",
}


def update(site, pages):
    site.update(pages | {"/sitemap.xml": sitemap(*pages)})
    run("recommender_update")
    return {path: recommend([path]) for path in TEXTS}


def test_labels_of_charsets_are_read_as_browsers_do(site):
    pages = {"/": ("iso-8859-1", "cp1252", "Zoë’s menu – €9"), "/tea/": ("gb2312", "gbk", "鐵觀音")}  # noqa: RUF001
    for path, (label, encoding, title) in pages.items():
        site[path] = (
            200,
            {"Content-Type": f"text/html; charset={label}"},
            html(title, "/tea/").encode(encoding),
        )
    run("recommender_crawl")
    assert titles() == {path: title for path, (_, _, title) in pages.items()}


def test_variants_of_one_language_recommend_each_other(site):
    tags = dict(zip(TEXTS, ["en", "en-US", "", "en-US"], strict=True))
    boxes = update(site, {path: html(path, body=f"<p>{TEXTS[path]}</p>", lang=tags[path]) for path in TEXTS})
    assert [box[0].url for box in boxes.values()] == ["/crocus/", "/tulips/", "/stew/", "/soup/"]


def test_further_pages_of_a_blog_are_read_for_their_links_and_are_no_tips(site):
    site.update({path: html(path, body=f"<p>{text}</p>") for path, text in TEXTS.items()})
    site["/page/2/"] = html("Blog, page 2", "/crocus/", "/page/3/")
    site["/page/3/"] = html("Blog, page 3", "/soup/", "/stew/")
    boxes = update(site, {"/": html("Blog", "/tulips/", "/page/2/")})
    assert all(boxes.values())
    assert not [tip for box in boxes.values() for tip in box if "/page/" in tip.url]


def test_pages_that_share_one_title_go_by_their_headings(site):
    pages = {
        path: html("Acme", body=f"<h1>On {path[1:-1]}</h1><p>{text}</p>") for path, text in TEXTS.items()
    }
    assert {tip.title for tip in update(site, pages)["/soup/"]} == {"On tulips", "On crocus", "On stew"}
