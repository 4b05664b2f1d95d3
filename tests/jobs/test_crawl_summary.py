import pytest

from recommender_app import recommend, withdraw
from recommender_app.models import Job
from tests.catalogue.scripted import article, fill, html, redirect, sitemap
from tests.helpers import run

NO_TIP = '<meta name="kijkook:tip" content="no">'
PATHS = ["/", "/roses/", "/hedges/", "/bread/", "/pizza/"]


def with_boxes():
    run("recommender_rebuild")
    return [path for path in PATHS if recommend([path])]


def test_summary_counts_each_kind_and_its_history_names_no_private_address(site):
    fill(site, news=4)
    odd = {
        "/secret/a/": (403, {}, ""),
        "/secret/b/": (401, {}, ""),
        "/old/": redirect("/news/story-1/"),
        "/thanks/": article("/thanks/", head=NO_TIP),
        "/secret/broken/": (500, {}, ""),
    }
    site.update(odd | {"/": article("/", *odd)})
    summary = run("recommender_crawl")
    assert "6 public pages" in summary
    assert "2 left out: asks for a login, such as «/secret/a/ and /secret/b/»" in summary
    assert "1 left out: redirects to another page, such as «/old/»" in summary
    assert "1 public but not fit to be a tip: marked as no tip by the site, such as /thanks/" in summary
    assert "1 gave no answer" in summary
    assert "Warning" not in summary
    assert "2 left out: asks for a login" in Job.objects.get().summary
    assert "secret" not in Job.objects.get().summary


@pytest.mark.parametrize("marks_its_own", [False, True])
def test_five_pages_that_share_a_menu_in_a_div_get_boxes(site, marks_its_own):
    for page in PATHS:
        items = (
            f"<b>{to}</b>" if marks_its_own and to == page else f'<a href="{to}">{to}</a>' for to in PATHS
        )
        site[page] = article(page).replace("<main>", f"<div>{' | '.join(items)}</div>").replace("</main>", "")
    assert "Warning" not in run("recommender_crawl")
    assert with_boxes() == PATHS


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (lambda path: article(path, head=NO_TIP), "no other page is fit to be a tip"),
        (lambda path: html("Acme", body=f"<p>{path}</p>"), "the other pages have the same title"),
        (
            lambda path: html(
                path, body="".join(f'<p>From {path}, read <a href="{to}">{to}</a></p>' for to in PATHS)
            ),
            "they link to every possible tip already",
        ),
    ],
    ids=["unfit", "one title", "linked"],
)
def test_warning_when_no_page_will_get_a_box(site, page, reason):
    site.update({path: page(path) for path in PATHS} | {"/sitemap.xml": sitemap(*PATHS)})
    summary = run("recommender_crawl")
    assert "Warning: no page will get a box." in summary
    assert reason in summary
    assert with_boxes() == []


def test_warning_when_the_crawl_finds_one_page_or_all_are_blocked(site):
    site["/"] = article("/")
    assert "the crawl found no other page" in run("recommender_crawl")
    for path in ["/", *fill(site, news=3)]:
        withdraw(path)
    assert "the other pages are blocked" in run("recommender_crawl")
