import time
from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from recommender_app import recommend
from recommender_app.jobs import rollup
from recommender_app.models import Page, Push, View, ViewRow
from recommender_app.runtime.worker import worker
from recommender_app.store.days import SCREEN_VIEWS
from tests.admin.conftest import ADMIN, add, id_of, press, screen_of
from tests.helpers import Visitor
from tests.host.urls import LETTERS


def urls():
    return [tip.url for tip in recommend(["/h/"])]


def results(client):
    """Boxes, shown and clicks, on which the list and the push's own screen must agree."""
    [listed] = client.get(f"{ADMIN}push/").context["cl"].result_list
    own = client.get(f"{ADMIN}push/{listed.pk}/change/").context["report"]["result"]
    assert own[:3] == (listed.boxes, listed.shown, listed.clicks)
    return own[:3]


def test_editor_may_push_without_running_jobs(staff_who_may, new):
    editor = staff_who_may("add_push", "view_push")
    search = {"app_label": "recommender_app", "model_name": "push", "field_name": "page", "term": "brand"}
    assert editor.get("/admin/autocomplete/", search).json()["results"][0]["id"] == str(new.pk)
    add(editor, "push", page=new.pk, by_hand=10)
    assert urls()[0] == "/new/"
    assert editor.post(f"{ADMIN}job/start/", {"kind": "rebuild"}).status_code == 403
    listing = editor.get(f"{ADMIN}push/").text
    assert "job/" not in listing and "End now" not in listing


def test_forecast_saves_nothing_and_shows_the_initial_interest_for_a_share(admin_client, new):
    answer = admin_client.post(f"{ADMIN}push/forecast/", {"page": new.pk, "share": 60})
    forecast = answer.context["wish"].forecast
    assert forecast.share == pytest.approx(0.6, abs=0.12)
    assert f"+{forecast.strength:.3f}" in answer.text
    assert not Push.objects.exists()
    assert "required" in add(admin_client, "push", page=new.pk).text
    add(admin_client, "push", page=new.pk, share=60)
    assert list(Push.objects.values_list("asked", "forecast", "strength")) == [
        (0.6, forecast.share, forecast.strength)
    ]


def test_share_out_of_reach_is_told_before_saving(admin_client, new):
    assert "No push gives that share" in press(admin_client, "/c/", "push", share=100).text
    assert "without a push" in press(admin_client, "/c/", "push", share=0.1).text
    assert not Push.objects.exists()
    assert "The push is saved" in press(admin_client, "/c/", "push", share=100, anyway="on").text


def test_push_starts_and_ends_on_time_and_its_last_day_is_included(admin_client, new, monkeypatch):
    press(admin_client, "/new/", "push", by_hand=50, starts="2100-03-01", ends="2100-03-02")
    assert "2 Mar 2100" in admin_client.get(f"{ADMIN}push/").text
    for moment, is_pushed in {
        "02-28T23:59": False,
        "03-01T00:01": True,
        "03-02T23:59": True,
        "03-03T00:01": False,
    }.items():
        later = datetime.fromisoformat(f"2100-{moment}+01:00")
        monkeypatch.setattr(timezone, "now", lambda later=later: later)
        monkeypatch.setattr(time, "time", later.timestamp)
        worker().live.read_database()
        assert ("/new/" in urls()) == is_pushed


def test_no_change_to_a_push_loses_its_results(admin_client, sync):
    def visit():
        time.sleep(0.002)
        sync()
        visitor = Visitor()
        visitor.open("/a/")
        visitor.open("/h/", referrer="/a/")
        sync()
        time.sleep(0.002)

    today = timezone.localdate()
    visit()
    press(admin_client, "/h/", "push", by_hand=5)
    visit()
    assert results(admin_client) == (2, 1, 1)
    press(admin_client, "/h/", "push", ends=today)
    assert Push.objects.get().is_active(timezone.now())
    visit()
    assert results(admin_client) == (4, 2, 2)
    admin_client.post(f"{ADMIN}push/{Push.objects.get().pk}/end/")
    visit()
    assert "/h/" not in Visitor().open("/a/")
    assert results(admin_client) == (4, 2, 2)
    press(admin_client, "/h/", "push", ends=today)
    visit()
    assert results(admin_client) == (6, 3, 3)
    press(admin_client, "/h/", "push", by_hand=6, ends=today + timedelta(7))
    api = {"url": "/h/", "strength": 7, "ends": "2020-01-01T00:00:00Z"}
    assert admin_client.put("/recommender/api/v1/pushes/", api, "application/json").status_code == 200
    assert results(admin_client) == (6, 3, 3)
    View.objects.all().delete()
    assert results(admin_client) == (6, 3, 3)


def test_end_now_also_ends_a_push_that_has_not_begun(admin_client, new):
    Push.objects.create(page=new, starts=timezone.now() + timedelta(1))
    assert "Push it again" in press(admin_client, "/new/", "end_push").text
    Push.objects.get().clean()


def test_results_of_a_push_that_ran_for_part_of_a_very_busy_day(admin_client, new):
    noon = timezone.localtime().replace(hour=12, minute=0, second=0, microsecond=0) - timedelta(2)
    Push.objects.create(page=new, ends=noon + timedelta(seconds=400))
    Push.objects.update(changed=noon)
    first, page = int(noon.timestamp() * 1000) - 100_000, id_of("/a/")
    View.insert(
        [
            ViewRow(step, 0, first + 10 * step, page, shown=f"1,{new.pk}" if step % 4 == 0 else "1")._replace(
                clicks=2 if step % 100 == 0 else 0
            )
            for step in range(SCREEN_VIEWS + 1000)
        ]
    )
    assert "not in these figures yet" in admin_client.get(screen_of("/new/")).text
    rollup.count()
    assert results(admin_client) == (40_000, 10_000, 400)
    assert "25.0%" in admin_client.get(f"{ADMIN}push/").text


def test_list_sorts_by_every_column(admin_client, new):
    for page in Page.objects.all()[:2]:
        Push.objects.create(page=page)
    for column in range(1, 7):
        assert admin_client.get(f"{ADMIN}push/", {"o": column}).context["cl"].result_count == 2


def test_share_can_be_asked_when_the_only_views_are_of_that_page(admin_client, learn):
    learn(LETTERS, [["/h/"]] * 3)
    assert "The push is saved" in press(admin_client, "/h/", "push", share=80).text
