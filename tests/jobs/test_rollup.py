from datetime import UTC, date, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from recommender_app.jobs import rollup
from recommender_app.jobs.runner.kinds import run as run_job
from recommender_app.models import Day, View, ViewRow
from recommender_app.reports.traffic import Traffic
from recommender_app.store import days
from tests.helpers import run, write_sessions

BEFORE_MIDNIGHT = datetime(2026, 3, 28, 22, 59, 45, tzinfo=UTC)  # in Amsterdam


@pytest.fixture
def add(learn, tmp_path):
    learn(["/a/", "/b/"])
    return lambda *sessions: run(
        "recommender_import", write_sessions(tmp_path / "v.csv", sessions, BEFORE_MIDNIGHT)
    )


def latest():
    rollup.catch_up_latest()
    return Traffic.latest()


def figures():
    return [(day.date, day.sessions, day.views) for day in latest().days]


def test_session_counts_on_the_day_it_began_and_a_later_import_is_noticed(add):
    add(["/a/", "/b/"])
    assert figures() == [(date(2026, 3, 28), 1, 1), (date(2026, 3, 29), 0, 1)]
    add(["/a/", "/b/"], ["/b/"])
    assert figures()[1] == (date(2026, 3, 29), 1, 2)


def test_counted_days_are_not_read_again_and_outlive_pruning(add):
    add(["/a/", "/b/", "/a/"])
    before = figures()
    with CaptureQueriesContext(connection) as queries:
        figures()
    assert not any("shown" in query["sql"] for query in queries)
    View.objects.filter(time=View.objects.latest("time").time).delete()
    Day.objects.update(counted=0)
    assert figures() == before


def test_job_counts_what_a_screen_cannot_and_what_came_late(add, monkeypatch):
    monkeypatch.setattr(days, "SCREEN_VIEWS", 1)
    add(["/a/", "/b/", "/a/"])
    assert not latest().is_complete
    run_job("count")
    assert (latest().is_complete, latest().total("views")) == (True, 3)
    View.insert([ViewRow(1, 1, int(BEFORE_MIDNIGHT.timestamp() * 1000), 1)])
    assert run_job("count") == "Days whose views were counted: 1."
    assert latest().total("views") == 4


def test_pruning_counts_first(add, settings):
    add(["/a/", "/b/", "/a/"])
    settings.RECOMMENDER = settings.RECOMMENDER | {"RETENTION_DAYS": 1}
    assert run_job("prune") == "Pruned 3 views."
    assert sum(day.views for day in Day.objects.all()) == 3


def test_screens_count_a_busy_day_at_most_once_a_minute(add, monkeypatch):
    monkeypatch.setattr(rollup, "BUSY_VIEWS", 2)
    now, totals = int(datetime.now(UTC).timestamp() * 1000), []
    for key in range(3):
        View.insert([ViewRow(1, key, now, 1)])
        totals.append(latest().total("views"))
    Day.objects.update(counted=now - days.FRESH)
    assert [*totals, latest().total("views")] == [1, 2, 2, 3]
