"""From a site that is really fetched to the tips in its boxes."""

from recommender_app import recommend
from recommender_app.catalogue import store
from recommender_app.catalogue.addresses import first_site
from recommender_app.catalogue.store import Finding
from recommender_app.catalogue.understanding import SiteTemplate, unread_keys
from recommender_app.models import Page, Status
from tests.catalogue.pages import SUBJECTS, document, page, sentence, teasers
from tests.helpers import run

TEXTS = {
    "roses": "Prune the shrub in spring with sharp shears, just above a bud.",
    "hedges": "Prune the shrub twice a year with sharp shears and a line.",
    "bread": "Knead the dough, let the yeast work and bake in a hot oven.",
    "pizza": "Stretch the dough once the yeast has worked, and bake in a hot oven.",
}


def publish(site, title=str.title):
    site["/"] = page("Our house", teasers(TEXTS))
    for name, text in TEXTS.items():
        site[f"/{name}/"] = page(title(name), f"<h1>{name.title()}</h1><p>{text}</p>")


def titles(path):
    return [tip.title for tip in recommend([path], count=3)]


def test_site_with_one_title_for_all_pages(site):
    publish(site, title=lambda name: "Our house")
    run("recommender_update")
    assert sorted(titles("/roses/")) == ["Bread", "Hedges", "Pizza"]
    assert recommend(["/roses/"])[0].summary == TEXTS["hedges"]


def test_further_pages_of_a_list_are_followed_and_are_no_tips(site):
    publish(site)
    site["/"] = page("Our house", teasers(["roses"]) + '<a href="/page/2/">Older</a>')
    site["/page/2/"] = page("Our house, page 2", teasers(["hedges", "bread", "pizza"]))
    run("recommender_update")
    assert sorted(titles("/roses/")) == ["Bread", "Hedges", "Pizza"]
    assert Page.objects.get(path="/page/2/").unfit == "list"


def test_variants_of_one_language_recommend_each_other(site):
    publish(site)
    for path, tag in {"/hedges/": "lang=en-US", "/bread/": "lang=en-US", "/pizza/": ""}.items():
        site[path] = site[path].replace("lang=en", tag)
    run("recommender_update")
    assert (titles("/roses/")[0], titles("/pizza/")[0]) == ("Hedges", "Bread")


def test_latin_1_label_means_windows_1252(site):
    site["/"] = 200, {"Content-Type": "text/html; charset=ISO-8859-1"}, page("“Soup” €4").encode("cp1252")
    run("recommender_crawl")
    assert Page.objects.get().title == "“Soup” €4"


def test_stored_page_is_corrected_without_a_fetch_once_the_template_is_known(db, example_site):
    def store_pages(subjects):
        pages = {
            f"/{one}/": page(f"{one} | Garden", f"<p>Free delivery<p>{sentence(one)}") for one in subjects
        }
        readings = [document(html, path).reading for path, html in pages.items()]
        template = SiteTemplate.learn(first_site(), readings)
        store.save(
            first_site(), [Finding(one.address, Status.PUBLIC, template.content(one)) for one in readings]
        )
        return template.save()

    store_pages(["roses"])
    assert Page.objects.get().title == "roses | Garden"
    assert store_pages(SUBJECTS[1:]) == 1
    roses = Page.objects.get(path="/roses/")
    assert (roses.title, roses.text) == ("roses", sentence("roses"))
    assert store_pages([]) == 0
    assert unread_keys(first_site()) == set()
