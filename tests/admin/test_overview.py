import re
import time
from datetime import timedelta
from pathlib import Path

import pytest
from django.db.models import F
from django.template.loader import render_to_string
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

import recommender_app
from recommender_app.jobs.rollup import count
from recommender_app.models import Block, Build, Day, Fault, Related, State, View, publish_change
from recommender_app.models.views import ViewRow
from recommender_app.reports.faults import ADVICE
from recommender_app.reports.overview import Overview
from recommender_app.store import days
from tests.admin.conftest import ADMIN, id_of
from tests.helpers import run

OVERVIEW = f"{ADMIN}overview/"


def texts(response, selector):
    return [" ".join(one.text().split()) for one in LexborHTMLParser(response.text).css(selector)]


def opening(client):
    return texts(client.get(OVERVIEW), ".kijk h2")[0]


def noon(days_ago):
    return days.bounds(timezone.localdate() - timedelta(days_ago))[0] + 12 * 3_600_000


@pytest.fixture
def well(new):
    View.objects.all().delete()
    View.insert([ViewRow(1, 1, int(time.time() * 1000), new.pk)])


def test_new_install_gets_a_checklist_with_a_button(admin_client, site):
    page = admin_client.get(OVERVIEW)
    assert opening(admin_client).startswith("Getting started")
    assert len(texts(page, ".kijk-signs li.bad")) == 3
    assert texts(page, ".kijk-signs button") == ["Crawl the site"]


@pytest.mark.parametrize(("audience", "words"), [("nobody", "nobody"), ("preview", "preview browsers only")])
def test_box_that_visitors_do_not_get_is_a_warning(admin_client, well, audience, words):
    page = admin_client.post(f"{OVERVIEW}audience/", {"audience": audience}, follow=True)
    assert opening(admin_client) == f"The box is shown to {words}."
    assert texts(page, ".kijk-status button") == ["Show the box to everyone"]
    admin_client.post(f"{OVERVIEW}audience/", {"audience": "everyone"})
    assert opening(admin_client) == "All is well."


@pytest.mark.parametrize("chosen_in", ["admin", "settings"])
def test_manual_without_related_pages_is_a_warning(admin_client, well, configure, chosen_in):
    if chosen_in == "admin":
        admin_client.post(f"{OVERVIEW}strategy/", {"strategy": "manual"})
    else:
        configure(STRATEGY="manual")
    assert "there are none" in opening(admin_client)
    Related.objects.create(page_id=id_of("/a/"), target_id=id_of("/b/"))
    assert opening(admin_client) == "All is well."


def test_model_of_another_release_is_a_warning(admin_client, well):
    Build.objects.update(format=1)
    assert "from another version" in admin_client.get(f"{ADMIN}overview/").text


def test_blocking_everything_is_a_warning(admin_client, well):
    with publish_change():
        Block.objects.create(pattern="*")
    assert "Every page is blocked" in opening(admin_client)


def test_visits_against_the_period_before_with_imported_ones_apart(admin_client, well):
    a, b = id_of("/a/"), id_of("/b/")
    box, midnight = {"shown": str(b)}, days.bounds(timezone.localdate() - timedelta(2))[1]
    View.insert(
        [
            ViewRow(2, 1, noon(1), a, unseen=1, **box),
            ViewRow(3, 1, noon(1), a, **box),
            ViewRow(3, 2, noon(1) + 1000, a, **box),
            ViewRow(4, 1, midnight - 1000, a, **box),  # one visit, over two days
            ViewRow(4, 2, midnight + 1000, a, clicks=1, **box),
            ViewRow(5, 1, noon(3), a, imported=True),
            ViewRow(6, 1, noon(7), a, **box),
            ViewRow(7, 1, noon(13), a),
            ViewRow(8, 1, noon(14), a, **box),
        ]
    )
    count()
    page = admin_client.get(OVERVIEW, {"days": 7})
    assert texts(page, "#kijk-visits > div") == [
        "Visits 4 +100.0% from 2 in the 7 days before",
        "Saw a box 2 50.0% of the visits +100.0% from 1 in the 7 days before",
        "Clicked a tip 1 50.0% of those who saw a box from 0 in the 7 days before",
    ]
    assert "come from imported files: 1, with 1 page views." in page.text
    assert sum(day["imported"] for day in page.context["overview"].chart()) == 1


def test_days_of_an_earlier_release_are_counted_again_unless_pruned(well):
    View.insert([ViewRow(session, 1, noon(session), id_of("/a/")) for session in (2, 3)])
    count()
    Day.objects.filter(date__lt=timezone.localdate()).update(
        recorded_sessions=None, counted=F("counted") - days.FRESH
    )
    View.objects.filter(session=3).delete()
    assert not Overview(7).traffic.is_complete
    count()
    overview = Overview(7)
    assert overview.traffic.is_complete
    assert (overview.figures()[0].visits, overview.totals["views"]) == (2, 3)


def test_parts_of_the_overview_need_no_admin(well, settings):
    count()
    settings.ROOT_URLCONF = "recommender_app.urls"
    for part, words in (("status", "All is well"), ("figures", "Saw a box")):
        assert words in render_to_string(f"recommender_app/overview/{part}.html", {"overview": Overview(7)})


def test_fault_says_what_to_do(admin_client, well):
    fault = Fault.objects.create(activity="storing views", message="Oops", last_seen=timezone.now())
    assert opening(admin_client) == "Views could not be stored in the database."
    for url in (OVERVIEW, f"{ADMIN}fault/", f"{ADMIN}fault/{fault.pk}/change/"):
        assert "check that the database is running" in admin_client.get(url).text
    assert "Oops" in admin_client.get(url).text


def test_every_activity_of_a_worker_has_advice():
    source = "".join(path.read_text() for path in Path(recommender_app.__file__).parent.rglob("*.py"))
    noted = set(re.findall(r'(?:contained|note|note_disk_error|_attempt)\(\s*"([^"]+)"', source))
    assert noted - {activity for *_, activities in ADVICE for activity in activities} == {"starting threads"}


@pytest.fixture
def held(admin_client, well):
    first = Build.objects.get()
    run("recommender_rebuild")
    admin_client.post(f"{ADMIN}job/put-live/{first.pk}/")
    return first


def test_earlier_model_holds_until_it_is_released(admin_client, held):
    for _ in range(3):
        assert f"Model {held.pk} is held live" in run("recommender_rebuild")
    assert State.read().live == held
    assert "An earlier model is held live" in opening(admin_client)
    admin_client.post(f"{ADMIN}job/release/")
    assert State.read().live == Build.objects.latest("pk")
    assert opening(admin_client) == "All is well."
    assert "is live" in run("recommender_rebuild")


@pytest.mark.parametrize("reason", ["excluded", "unreadable", "forced"])
def test_held_model_makes_way_when_it_must(held, configure, reason):
    if reason == "excluded":
        configure(EXCLUDE=["/new/"])
    if reason == "unreadable":
        Build.objects.update(format=0)
    run("recommender_rebuild", *(["--force"] if reason == "forced" else []))
    assert (State.read().live, State.read().holds_model) == (Build.objects.latest("pk"), False)
