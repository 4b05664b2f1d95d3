"""Pages that came, moved or changed after the rebuild."""

import time
from datetime import date
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.urls import reverse

from recommender_app import forget, recommend, refresh, withdraw
from recommender_app.catalogue.addresses import parse
from recommender_app.engine.strategies import BUILT_IN
from recommender_app.models import Block, Build, Page, Pin, Push, Related
from recommender_app.runtime.facts import confirm, read_facts
from recommender_app.runtime.live import Live
from recommender_app.serving.query import Query, Selection, tips_for
from recommender_app.serving.recommend import current_snapshot
from recommender_app.store import amendments
from tests.engine.models import OWN
from tests.helpers import run, write_pages

TOPICS = {
    "bread": "flour yeast dough crust",
    "bikes": "chain saddle pedal tyre",
    "birds": "nest wing beak egg",
}
PAGES = [
    {"url": f"/{topic}/{number}/", "text": f"{words} {topic}{number}", "section": topic, "language": "en"}
    for topic, words in TOPICS.items()
    for number in range(8)
]
NEW = "/fresh/"
FRESH = {"url": NEW, "text": "A saddle and a chain, unlike bikes2.", "date": date.today().isoformat()}


@pytest.fixture(autouse=True)
def learned(site, learn, configure):
    configure(STRATEGY_OPTIONS={name: {} for name in OWN})
    learn(PAGES, [[f"/{topic}/{number}/" for number in range(7)] for topic in ("bread", "bread", "bikes")])
    yield
    assert Build.objects.count() == 1


@pytest.fixture
def add(tmp_path):
    return lambda *pages: run("recommender_import", "--pages", write_pages(tmp_path / "more.jsonl", pages))


def urls(*trail, **options):
    return [tip.url for tip in recommend(trail, **options)]


def page(path):
    return Page.objects.get(path=path)


def choices(snapshot, url):
    return tips_for(snapshot, Query(Selection(), 3, [snapshot.page_id(parse(url))]))


def test_new_page_has_a_box_of_pages_like_it(add):
    add(FRESH)
    tips = recommend([NEW])
    assert (tips[0].url, tips[0].reason) == ("/bikes/2/", "similar text")
    assert [tip.section for tip in tips] == ["bikes"] * 3


def test_new_page_is_tried_on_pages_like_it_and_passes_filters(add):
    add(FRESH)
    tips = choices(current_snapshot(), "/bikes/2/")
    assert [(tip.card.url == NEW, tip.is_exploring) for tip in tips] == [(False, False)] * 2 + [(True, True)]
    assert NEW not in urls("/bread/2/")
    assert urls("/bread/2/", max_age_days=1) == urls("/bread/2/", only="/fr*") == [NEW]


def test_new_page_without_known_words_goes_by_its_links_and_its_section(add):
    add(
        {"url": "/x/", "title": "Xx", "links": ["/birds/1/"]},
        {"url": "/y/", "title": "Yy", "section": "Bikes"},
    )
    assert {(tip.section, tip.reason) for tip in recommend(["/x/"])} == {("birds", "linked nearby")}
    assert "/birds/1/" not in urls("/x/", count=10)
    assert {tip.section for tip in recommend(["/y/"])} == {"bikes"}
    assert "/x/" in urls("/birds/1/")
    assert "/y/" in urls("/bikes/0/")


def test_new_pages_on_a_new_topic_find_each_other(add):
    add({"url": "/x/", "title": "Comet", "text": "orbit telescope"})
    assert urls("/x/")
    add({"url": "/y/", "title": "Planet", "text": "orbit telescope"})
    assert (urls("/x/")[0], urls("/y/")[0]) == ("/y/", "/x/")


def test_new_page_in_another_language_keeps_to_itself(add):
    add(FRESH | {"language": "de"}, FRESH | {"url": "/neu/", "language": "de-AT"})
    assert urls(NEW) == ["/neu/"]
    assert urls("/bikes/2/", max_age_days=1) == []


@pytest.mark.parametrize("strategy", [*BUILT_IN, *OWN])
def test_every_strategy_takes_new_pages_in_the_trail_and_in_the_rules(add, strategy):
    add(FRESH, "/other/")
    Push.objects.create(page=page("/other/"), strength=20)
    Related.objects.create(page=page(NEW), target=page("/birds/0/"))
    assert len(urls("/bread/0/", NEW, strategy=strategy)) == (2 if strategy == "manual" else 3)
    later = urls("/bread/0/", NEW, "/bread/1/", "/bread/2/", strategy=strategy)
    assert later
    assert strategy == "exploratory" or NEW not in later
    assert strategy in OWN or "/other/" in later


def test_pin_does_not_end_the_trial(add):
    add(FRESH)
    Pin.objects.create(page=page("/birds/0/"), pattern="*")
    assert urls("/bikes/2/")[::2] == ["/birds/0/", NEW]


def test_rules_hold_for_a_new_page(add):
    add(FRESH)
    Pin.objects.create(page=page("/birds/0/"), pattern=NEW)
    Pin.objects.create(page=page(NEW), pattern="/bread/*")
    assert (urls(NEW)[0], urls("/bread/0/")[0]) == ("/birds/0/", NEW)


@pytest.mark.parametrize("how", ["withdrawn", "forgotten", "blocked", "unfit", "twin"])
def test_new_page_can_be_kept_out(add, how):
    add(FRESH)
    assert NEW in urls("/bikes/2/")
    {
        "withdrawn": lambda: withdraw(NEW),
        "forgotten": lambda: forget([NEW]),
        "blocked": lambda: Block.objects.create(pattern="/fr*"),
        "unfit": lambda: add(FRESH | {"tip": "no"}),
        "twin": lambda: add(FRESH | {"title": "title /bikes/2/"}),
    }[how]()
    assert NEW not in urls("/bikes/2/") + urls("/bikes/2/", max_age_days=1)


def test_changed_card_follows_at_once(add):
    add(
        PAGES[1]
        | {"title": "Rye", "summary": "Sour.", "image": "/r.jpg", "section": "Rye", "date": "2020-01-02"}
    )
    [tip] = recommend(["/bread/0/"], section="rye", max_age_days=99_999)
    assert (tip.title, *tip[3:6]) == ("Rye", "Sour.", "/r.jpg", date(2020, 1, 2))


def test_moved_page_keeps_its_box_and_its_rules(site):
    old = "/bread/3/"
    Pin.objects.create(page=page(old), pattern="/birds/*")
    Push.objects.create(page=page(old), strength=20)
    Related.objects.create(page=page(old), target=page("/birds/5/"))
    before = urls(old)
    for new in ("/loaves/3/", "/loaves/three/"):
        site[old], site[new] = (301, {"Location": new}, ""), "<title>Moved</title>"
        refresh([SimpleNamespace(get_absolute_url=old.__str__)])
        assert urls(new) == urls("/bread/3/") == before
        assert [tip[:3] for tip in recommend(["/birds/0/"], 1)] == [(new, "Moved", "pinned")]
        assert urls("/bikes/0/")[0] == new
        assert urls("/bikes/0/", only="/loaves/*") == [new]
        assert new not in urls("/bikes/0/", only="/bread/*")
        old = new


def test_other_workers_get_new_pages_without_a_query(add, django_assert_num_queries):
    add(FRESH | {"extra": {"price": "4"}})
    here, live = current_snapshot(), Live()
    confirm(read_facts(None).write(), time.time())
    with django_assert_num_queries(0):
        live.read_file()
        for url in (NEW, "/bikes/2/"):
            assert choices(live.trusted(), url) == choices(here, url) != []


def test_only_the_latest_new_pages_are_live_before_the_rebuild(add, monkeypatch):
    monkeypatch.setattr(amendments, "MOST_NEW", 2)
    for url in ("/x/", "/y/", "/z/"):
        add(url)
        assert urls(url)
    add(*(one | {"summary": "Changed."} for one in PAGES))
    assert [bool(urls(url)) for url in ("/x/", "/y/", "/z/")] == [False, True, True]


def test_changed_page_that_waits_for_the_rebuild_shows_nothing_of_its_old_card(
    add, monkeypatch, admin_client
):
    monkeypatch.setattr(amendments, "MOST_CHANGED", 1)
    Pin.objects.create(page=page("/bread/1/"), pattern="*")
    assert "Title /bread/1/" in str(recommend(["/bread/0/"]))
    add(PAGES[1] | {"title": "Corrected"})
    assert recommend(["/bread/0/"])[0].title == "Corrected"
    add(PAGES[2] | {"title": "Corrected too"})
    for trail in (["/bread/0/"], ["/bread/1/"], []):
        tips = recommend(trail, 10, None if trail else "popular", only="/*")
        assert "Corrected too" in [tip.title for tip in tips]
        assert "/bread/1/" not in str(tips)
    screen = admin_client.get(reverse("admin:recommender_app_page_change", args=[page("/bread/1/").pk]))
    assert "until the next rebuild" in screen.text


def test_page_that_was_rolled_back_leaves_no_trace(add):
    with transaction.atomic():
        add(FRESH)
        assert urls(NEW)
        transaction.set_rollback(True)
    add(FRESH | {"title": "Second try"})
    add("/other/")
    assert [tip.title for tip in recommend(["/bikes/2/"], only=NEW)] == ["Second try"]


def test_admin_knows_a_new_page(add, admin_client):
    add(FRESH)
    new = page(NEW)
    push = Push.objects.create(page=new, strength=2)
    screens = [
        reverse("admin:recommender_app_page_change", args=[new.pk]),
        reverse("admin:recommender_app_push_change", args=[push.pk]),
        reverse("admin:recommender_app_preview_changelist") + f"?trail={new.pk}",
        reverse("admin:recommender_app_sitemap_changelist") + f"?trail={new.pk}",
    ]
    for url in screens:
        text = admin_client.get(url).text
        assert new.title in text
        assert "not in the model" not in text
