import time
from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.utils import timezone

from recommender_app import recommend
from recommender_app.models import Block, Pin, Push
from recommender_app.runtime.worker import worker
from tests.admin.conftest import ADMIN, id_of
from tests.helpers import Visitor

PAGES = f"{ADMIN}page/"


def act(client, action, page):
    return client.post(PAGES, {"action": action, "_selected_action": page.pk}, follow=True)


def urls(page="/h/", **options):
    return [tip.url for tip in recommend([page], **options)]


def test_webmaster_finds_a_page_that_nobody_visited_and_pushes_it(admin_client, new):
    assert list(admin_client.get(PAGES, {"q": "brand"}).context["cl"].result_list) == [new]
    assert "/new/" not in urls()
    assert "1 page was pushed" in act(admin_client, "push", new).text
    assert ("/new/", "pushed") in [(tip.url, tip.reason) for tip in recommend(["/h/"])]
    assert LogEntry.objects.count() == 1
    admin_client.post(f"{ADMIN}push/{new.push.pk}/delete/", {"post": "yes"})
    assert "/new/" not in urls()


@pytest.mark.parametrize("term", ["/café/", "https://example.org/caf%C3%A9/?utm_source=x"])
def test_search_by_address(admin_client, learn, term):
    learn(["/café/", "/a/"])
    assert admin_client.get(PAGES, {"q": term}).context["cl"].result_count == 1


def test_editor_may_push_without_running_jobs(staff_who_may, new):
    editor = staff_who_may("add_push", "view_push")
    search = {"app_label": "recommender_app", "model_name": "push", "field_name": "page", "term": "brand"}
    assert editor.get("/admin/autocomplete/", search).json()["results"][0]["id"] == str(new.pk)
    editor.post(f"{ADMIN}push/add/", {"page": new.pk, "strength": 10})
    assert urls()[0] == "/new/"
    assert editor.post(f"{ADMIN}job/start/", {"kind": "rebuild"}).status_code == 403
    assert "job/" not in editor.get(f"{ADMIN}push/").text


def test_staff_who_may_only_view_cannot_push(staff_who_may, new):
    assert act(staff_who_may("view_page"), "push", new).status_code == 200
    assert not Push.objects.exists()


def test_forecast_saves_nothing_and_a_named_share_gives_the_strength(admin_client, new):
    forecast = admin_client.post(f"{ADMIN}push/forecast/", {"page": new.pk, "strength": 50}).context[
        "forecast"
    ]
    assert forecast.share == 1 > forecast.share_without
    assert forecast.hit_rate <= forecast.hit_rate_without
    assert not Push.objects.exists()
    admin_client.post(f"{ADMIN}push/add/", {"page": new.pk, "strength": 50, "share": 60})
    assert Push.objects.get().strength < 50
    assert Push.objects.get().forecast == pytest.approx(0.6, abs=0.12)


def test_push_shows_what_came_of_it_since_it_was_saved(admin_client, sync):
    Visitor().open("/b/")
    time.sleep(0.002)
    admin_client.post(f"{ADMIN}push/add/", {"page": id_of("/h/"), "strength": 5})
    sync()
    visitor = Visitor()
    visitor.open("/a/")
    visitor.open("/h/", referrer="/a/")
    sync()
    result = admin_client.get(f"{ADMIN}push/{Push.objects.get().pk}/change/").context["result"]
    assert result == (2, 1, 1, True)


def test_push_starts_and_ends_on_time_without_anything_being_saved(new, monkeypatch):
    now = timezone.now()
    Push.objects.create(page=new, strength=50, starts=now + timedelta(hours=1), ends=now + timedelta(hours=2))
    for minutes, is_pushed in [(0, False), (61, True), (121, False)]:
        later = now + timedelta(minutes=minutes)
        monkeypatch.setattr(timezone, "now", lambda later=later: later)
        monkeypatch.setattr(time, "time", later.timestamp)
        worker().live.read_database()
        assert ("/new/" in urls()) == is_pushed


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
    assert "Start with /" in admin_client.post(f"{ADMIN}block/add/", {"pattern": "products"}).text
    assert "No page" in admin_client.post(f"{ADMIN}block/add/", {"pattern": "/x/*"}, follow=True).text
    assert "own tip" in admin_client.post(f"{ADMIN}related/add/", {"page": new.pk, "target": new.pk}).text
    dates = {"starts_0": "2026-02-02", "starts_1": "0:00", "ends_0": "2026-01-01", "ends_1": "0:00"}
    assert (
        "after the start"
        in admin_client.post(f"{ADMIN}pin/add/", {"page": new.pk, "pattern": "*", **dates}).text
    )


def test_related_page_needs_no_rebuild(admin_client, new):
    admin_client.post(f"{ADMIN}related/add/", {"page": id_of("/h/"), "target": new.pk})
    assert urls(strategy="manual") == ["/new/"]
    assert "/new/" in urls()


def test_setting_the_end_of_a_push_keeps_its_results(admin_client, sync):
    form = {"page": id_of("/h/"), "strength": 5}
    admin_client.post(f"{ADMIN}push/add/", form)
    sync()
    Visitor().open("/a/")
    sync()
    change = f"{ADMIN}push/{Push.objects.get().pk}/change/"
    admin_client.post(change, form | {"ends_0": "2100-01-01"})
    assert timezone.localtime(Push.objects.get().ends).isoformat().startswith("2100-01-01T00:00")
    assert admin_client.get(change).context["result"].shown == 1
    admin_client.post(change, form | {"strength": 6})
    assert admin_client.get(change).context["result"].shown == 0


def test_share_needs_no_strength(admin_client, new):
    assert "required" in admin_client.post(f"{ADMIN}push/add/", {"page": new.pk, "strength": ""}).text
    admin_client.post(f"{ADMIN}push/add/", {"page": new.pk, "strength": "", "share": 60})
    assert Push.objects.get().forecast == pytest.approx(0.6, abs=0.12)


def test_rule_that_does_nothing_says_why(admin_client, learn):
    learn([{"url": "/a/", "links": ["/b/"]}, "/b/", "/c/"])
    Block.objects.create(pattern="/c/")

    def add(rule, **form):
        return admin_client.post(f"{ADMIN}{rule}/add/", form, follow=True).text

    assert "not a tip for now: blocked" in add("pin", page=id_of("/c/"), pattern="*")
    assert "already links" in add("related", page=id_of("/a/"), target=id_of("/b/"))
    assert "end has passed" in add("push", page=id_of("/b/"), strength=1, ends_0="2020-01-01")
    add("block", pattern="*")
    assert "Every page is blocked" in admin_client.get(f"{ADMIN}overview/").text


@pytest.mark.parametrize("rule", ["push", "pin", "related"])
def test_form_opens_whatever_its_address_holds(admin_client, rule):
    assert admin_client.get(f"{ADMIN}{rule}/add/?page=abc&target=x&starts=2027").status_code == 200


def test_pasted_address_blocks_its_own_page_only(admin_client, site, learn):
    learn(["/a/", "/b/", "/c/"])
    admin_client.post(f"{ADMIN}block/add/", {"pattern": f"{site.origin}/b/?utm_source=x"})
    admin_client.post(f"{ADMIN}block/add/", {"pattern": "https://elsewhere.example/c/"})
    assert urls("/a/") == ["/c/"]
