import random
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from recommender_app import recommend
from recommender_app.models import Block, Page, Pin, Push, Related
from tests.admin.conftest import ADMIN, add, id_of, press
from tests.catalogue.scripted import article, sitemap
from tests.helpers import run
from tests.host.urls import LETTERS

PAGES = f"{ADMIN}page/"


def act(client, action, page):
    return client.post(PAGES, {"action": action, "_selected_action": page.pk}, follow=True)


def urls(page="/h/", **options):
    return [tip.url for tip in recommend([page], **options)]


@pytest.mark.parametrize("term", ["/café/", "https://example.org/caf%C3%A9/?utm_source=x"])
def test_search_by_address(admin_client, learn, term):
    learn(["/café/", "/a/"])
    assert admin_client.get(PAGES, {"q": term}).context["cl"].result_count == 1


def test_pin_holds_on_the_pages_that_match(admin_client, new):
    admin_client.post(f"{ADMIN}pin/add/", {"page": new.pk, "pattern": "https://example.org/h"})
    assert recommend(["/h/"])[0].reason == "pinned"
    assert "/new/" not in urls("/g/")


@pytest.mark.parametrize("way", ["page", "pattern"])
def test_block_beats_a_push_and_a_pin(admin_client, new, way):
    Push.objects.create(page=new, strength=50)
    Pin.objects.create(page=new)
    if way == "page":
        act(admin_client, "withdraw", new)
    else:
        admin_client.post(f"{ADMIN}block/add/", {"pattern": "/n*"})
    assert "/new/" not in urls()
    assert "blocked" in admin_client.get(PAGES, {"q": "brand"}).context["cl"].result_list[0].facts.left_out
    act(admin_client, "restore", new)
    Block.objects.all().delete()
    assert urls()[0] == "/new/"


def test_wrong_rules_are_refused_with_a_reason(admin_client, new):
    assert "Start with /" in add(admin_client, "block", pattern="products").text
    assert "No page has such" in add(admin_client, "block", pattern="/x/*").text
    assert "Choose a part of the site" in add(admin_client, "block", pattern="").text
    assert "own tip" in add(admin_client, "related", page=new.pk, target=new.pk).text
    pin = {"page": new.pk, "section": "*"}
    assert "after the start" in add(admin_client, "pin", starts="2100-02-02", ends="2100-01-01", **pin).text
    assert "has passed" in add(admin_client, "pin", ends="2020-01-01", **pin).text
    assert "less than or equal" in add(admin_client, "pin", ends="9999-12-31", **pin).text
    assert not any(rule.objects.exists() for rule in (Block, Pin, Related))


def test_related_page_needs_no_rebuild(admin_client, new):
    add(admin_client, "related", page=id_of("/h/"), target=new.pk)
    assert urls(strategy="manual") == ["/new/"]
    assert urls()[0] == "/new/"


def test_every_related_page_shows_or_the_screen_says_why_not(admin_client, learn, configure):
    dice, paths = random.Random(0), [f"/{number}/" for number in range(14)]
    pages = [
        {"url": path, "language": "en", "text": "Same words", "links": dice.sample(paths, 2)}
        for path in paths
    ]
    pages += [{"url": f"/nl/{number}/", "language": "nl"} for number in range(9)]
    pages[0]["links"] = ["/1/"]
    learn([*pages, {"url": "/twin/", "title": "Title /0/", "language": "en"}], [paths[5:9]] * 30)
    Block.objects.create(pattern="/2/")
    for page in (3, 4, 5):
        Push.objects.create(page_id=id_of(f"/{page}/"), strength=100)

    def relate(target):
        return press(admin_client, "/0/", "relate", target=id_of(target)).text

    reasons = {"/1/": "already links", "/2/": "blocked by", "/nl/0/": "language", "/twin/": "same title"}
    for target, reason in reasons.items():
        assert reason in relate(target)
    assert not Related.objects.exists()
    for target in ("/13/", "/12/", "/11/"):
        assert "is added" in relate(target)
    assert urls("/0/") == ["/13/", "/12/", "/11/"]
    assert "no room" in relate("/10/")
    Related.objects.all().delete()
    configure(STRATEGY="popular")
    assert "does not use related pages" in relate("/10/")
    assert (
        "does not use related" in press(admin_client, "/0/", "relate", target=id_of("/10/"), anyway="on").text
    )
    assert "does not use related pages" in admin_client.get(f"{ADMIN}related/").text


@pytest.mark.parametrize("where", ["nav", "p"])
@pytest.mark.parametrize(("do", "form"), [("push", {"share": 20}), ("pin", {"section": "*"})])
def test_editor_is_told_before_saving_that_a_page_would_never_show(admin_client, site, where, do, form):
    link = f'<{where}><a href="/contact/">Contact</a></{where}>'
    site.update({path: article(path) + link for path in ["/", *LETTERS, "/contact/"]})
    site["/sitemap.xml"] = sitemap(*site)
    run("recommender_update")
    Block.objects.create(pattern="/a/")
    for path, reason in {"/contact/": "links to", "/a/": "blocked by /a/"}.items():
        for answer in (
            press(admin_client, path, do, **form),
            add(admin_client, do, page=id_of(path), **form),
        ):
            assert re.search(f'(role="alert">|<li>)[^<]*{reason}', answer.text)
        press(admin_client, path, "push", share=20, anyway="on")
    assert not Push.objects.exists() and not Pin.objects.exists()


@pytest.fixture
def sections(learn):
    learn(["/", "/about/", "/breads/", "/breads/rye/", "/breads/oat/", "/news/one/", "/news/two/"])


@pytest.mark.parametrize("pasted", ["https://example.org/breads/", "/breads", "/breads/index.html"])
def test_pasted_section_gets_a_choice_with_numbers_of_pages(admin_client, sections, pasted):
    for answer in (
        press(admin_client, "/about/", "pin", section="*", pattern=pasted),
        add(admin_client, "block", pattern=pasted),
    ):
        assert "Everything under /breads/ (3 pages)" in answer.text
        assert "Only /breads" in answer.text
    assert not Pin.objects.exists() and not Block.objects.exists()
    press(admin_client, "/about/", "pin", section="/breads/*", pattern=pasted)
    assert recommend(["/breads/rye/"])[0].reason == "pinned"


def test_pin_offers_the_sections_and_counts_its_pages_before_saving(admin_client, sections):
    form = admin_client.get(f"{ADMIN}pin/add/").context["adminform"].form
    assert [value for value, _ in form.fields["section"].choices] == ["*", "/breads/*", "/news/*"]
    assert "on 2 of 3 pages" in press(admin_client, "/breads/oat/", "pin", section="/breads/*", hint=1).text
    assert "blocks 2 pages" in admin_client.post(f"{ADMIN}block/reach/", {"pattern": "/news/*"}).text
    assert not Pin.objects.exists() and not Block.objects.exists()


def test_stored_pin_on_a_front_page_keeps_its_meaning_when_it_is_saved_again(admin_client, sections):
    ends = timezone.now() + timedelta(3)
    change = (
        f"{ADMIN}pin/{Pin.objects.create(page_id=id_of('/about/'), pattern='/breads/', ends=ends).pk}/change/"
    )
    form = admin_client.get(change).context["adminform"].form
    assert admin_client.post(change, {field.name: field.value() or "" for field in form}).status_code == 302
    assert list(Pin.objects.values_list("pattern", "ends")) == [("/breads/", ends)]


def test_both_lists_know_of_both_ways_to_block(admin_client, sections):
    press(admin_client, "/about/", "block")
    add(admin_client, "block", section="/news/*")

    def listed(blocked):
        return {page.path for page in admin_client.get(PAGES, {"blocked": blocked}).context["cl"].result_list}

    assert listed("yes") == {"/about/", "/news/one/", "/news/two/"}
    assert len(listed("no")) == 4
    blocks = admin_client.get(f"{ADMIN}block/").text
    assert "Title /about/" in blocks and "Everything under /news/" in blocks
    assert "blocked already" in add(admin_client, "block", pattern="/about/").text
    news = Page.objects.get(path="/news/one/")
    assert "0 pages were blocked" in act(admin_client, "withdraw", news).text
    assert "stays blocked by /news/*" in act(admin_client, "restore", news).text
    add(admin_client, "block", pattern="/breads/rye/")
    act(admin_client, "restore", Page.objects.get(path="/breads/rye/"))
    press(admin_client, "/news/one/", "remove_block", rule=Block.objects.get().pk)
    press(admin_client, "/about/", "unblock")
    assert not listed("yes")


def test_double_click_stores_a_rule_once(admin_client, sections):
    for _ in range(2):
        add(admin_client, "block", pattern="/news/*")
        add(admin_client, "pin", page=id_of("/about/"), section="*")
        press(admin_client, "/", "relate", target=id_of("/breads/"))
    assert [rule.objects.count() for rule in (Block, Pin, Related)] == [1, 1, 1]


def test_block_of_everything_is_a_warning_on_the_overview(admin_client, sections):
    add(admin_client, "block", pattern="*")
    assert "Every page is blocked" in admin_client.get(f"{ADMIN}overview/").text


@pytest.mark.parametrize("rule", ["push", "pin", "related"])
def test_form_opens_whatever_its_address_holds(admin_client, rule):
    assert admin_client.get(f"{ADMIN}{rule}/add/?page=abc&target=x&starts=2027").status_code == 200


def test_pasted_address_blocks_its_own_page_only(admin_client, site, learn):
    learn(["/a/", "/b/", "/c/"])
    admin_client.post(f"{ADMIN}block/add/", {"pattern": f"{site.origin}/b/?utm_source=x"})
    admin_client.post(f"{ADMIN}block/add/", {"pattern": "https://elsewhere.example/c/"})
    assert urls("/a/") == ["/c/"]


def test_relating_twice_is_refused_in_plain_words(admin_client, new):
    answers = [add(admin_client, "related", page=id_of("/a/"), target=new.pk, anyway="on") for _ in range(2)]
    assert ["chosen this related page already" in answer.text for answer in answers] == [False, True]
