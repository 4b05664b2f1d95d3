"""What a tip holds, and which pages may be one."""

from datetime import date

import pytest
from django.core.management import CommandError

from recommender_app import recommend
from recommender_app.engine.strategies import BUILT_IN
from recommender_app.models import Page, Pin, Push, Related
from tests.helpers import Visitor, live_views, run, write_pages

LOAF = {
    "url": "/breads/rye/",
    "title": "Rye",
    "summary": "Dark and sour.",
    "image": "rye.jpg",
    "date": "2026-03-14T09:00:00+01:00",
    "section": "Breads",
    "extra": {"price": 4.5},
}
SESSIONS = [["/a/", "/form/", "/b/", "/c/"]] * 5


def urls(trail="/a/", **options):
    return [tip.url for tip in recommend([trail], **options)]


@pytest.fixture
def form(learn):
    learn(["/a/", "/b/", "/c/", {"url": "/form/", "tip": "no"}], SESSIONS)
    return Page.objects.get(path="/form/")


def test_tip_has_the_fields_of_its_page(learn):
    learn(["/a/", LOAF])
    [tip] = recommend(["/a/"])
    assert tip[3:] == ("Dark and sour.", "/breads/rye/rye.jpg", date(2026, 3, 14), "Breads", {"price": "4.5"})
    tip.extra.clear()
    assert recommend(["/a/"])[0].extra == {"price": "4.5"}
    assert recommend(["/breads/rye/"])[0][3:] == ("", "", None, "", {})


def test_picture_that_is_no_web_address_is_dropped(learn):
    learn(["/a/", LOAF | {"image": "javascript:alert(1)"}])
    assert recommend(["/a/"])[0].image == ""


@pytest.mark.parametrize("wrong", [{"date": "14-03-2026"}, {"tip": "perhaps"}, {"extra": ["price"]}])
def test_pages_file_names_a_field_that_it_cannot_read(db, tmp_path, wrong):
    with pytest.raises(CommandError, match=f'line 1: "{next(iter(wrong))}" must be'):
        run("recommender_import", "--pages", write_pages(tmp_path / "pages.jsonl", [LOAF | wrong]))


@pytest.mark.parametrize("strategy", BUILT_IN)
def test_unfit_page_is_no_tip(form, strategy):
    assert "/form/" not in urls(strategy=strategy, count=10)


def test_unfit_page_has_a_box_and_views(delivery, sync, learn):
    learn([{"url": "/a/", "tip": False}])
    sync()
    assert Visitor().open("/a/") == Visitor().open("/h/") == ["/b/", "/c/", "/d/"]
    sync()
    assert len(live_views()) == 2


@pytest.mark.parametrize("rebuilt", [False, True])
def test_editors_switch_works_both_ways(form, rebuilt):
    for page, switch in [(form, True), (Page.objects.get(path="/b/"), False)]:
        page.may_be_tip = switch
        page.save()
    if rebuilt:
        run("recommender_rebuild", "--force")
    assert sorted(urls()) == ["/c/", "/form/"]
    form.may_be_tip = None
    form.save()
    assert urls() == ["/c/"]


def test_push_and_relating_make_an_unfit_page_a_tip(form):
    push = Push.objects.create(page=form, strength=20)
    assert urls()[0] == "/form/"
    push.delete()
    Related.objects.create(page=Page.objects.get(path="/a/"), target=form)
    assert "/form/" in urls()


def test_pin_shows_an_unfit_page_only_where_it_is_pinned(form):
    Pin.objects.create(page=form, pattern="/a/")
    assert urls()[0] == "/form/"
    assert "/form/" not in urls("/b/")


def test_page_that_proves_unfit_leaves_without_a_rebuild(form, tmp_path):
    run("recommender_import", "--pages", write_pages(tmp_path / "more.jsonl", [{"url": "/b/", "tip": "no"}]))
    assert urls() == ["/c/"]


@pytest.mark.parametrize("strategy", ["blend", "popular", "similar", "exploratory:selection=greedy"])
def test_no_title_is_shown_twice_nor_that_of_the_current_page(learn, strategy):
    titles = ["Shirt", "Shirt", "SHIRT", "Hat", "Hat", "Hat", "Sock", "Scarf"]
    pages = [{"url": f"/{number}/", "title": title, "text": "wool"} for number, title in enumerate(titles)]
    learn(pages, [[page["url"] for page in pages[:length]] for length in range(1, 9)])
    assert sorted(tip.title for tip in recommend(["/0/"], strategy=strategy)) == ["Hat", "Scarf", "Sock"]
