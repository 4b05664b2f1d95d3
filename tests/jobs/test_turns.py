import time

import pytest

from recommender_app.jobs.runner import lock
from recommender_app.jobs.runner.lock import Busy, NotItsTurn, Run
from recommender_app.models import Job
from tests.helpers import run

pytestmark = pytest.mark.django_db


def started(kind):
    return Run(Job.objects.create(kind=kind))


def running(kind):
    job = started(kind)
    job.claim()
    return job


@pytest.mark.parametrize(
    ("first", "second"),
    [("import", "rebuild"), ("import", "import"), ("rebuild", "import"), ("import", "evaluate")],
)
def test_job_waits_its_turn(first, second):
    ahead, behind = running(first), started(second)
    with pytest.raises(NotItsTurn):
        behind.claim()
    assert Job.objects.get(pk=behind.job.pk).status == "waiting"
    ahead.finish("Done.")
    behind.claim()
    assert Job.objects.get(pk=behind.job.pk).status == "running"


def test_rebuild_waits_for_every_earlier_import_and_for_no_later_one():
    first, second, rebuild, last = running("import"), started("import"), started("rebuild"), started("import")
    first.finish("Done.")
    for job in (second, rebuild, last):
        for behind in (rebuild, last):
            if behind.job.pk > job.job.pk:
                with pytest.raises(NotItsTurn):
                    behind.claim()
        job.claim()
        job.finish("Done.")
    assert set(Job.objects.values_list("status", flat=True)) == {"done"}


@pytest.mark.parametrize(("first", "second"), [("import", "rebuild"), ("rebuild", "import")])
def test_of_two_that_look_at_the_same_moment_one_waits(monkeypatch, first, second):
    monkeypatch.setattr(lock, "WAITS_FOR", {})
    running(first)
    with pytest.raises(NotItsTurn):
        running(second)


def test_second_rebuild_is_still_skipped():
    running("rebuild")
    with pytest.raises(Busy):
        running("rebuild")


def test_nothing_waits_for_a_dead_job():
    running("import"), started("import")
    Job.objects.update(heartbeat=time.time() - 61)
    running("rebuild")
    assert list(Job.objects.order_by("pk").values_list("status", flat=True)) == [
        "failed",
        "waiting",
        "running",
    ]


def test_command_waits_and_then_runs(learn, monkeypatch):
    learn(["/a/", "/b/"])
    ahead = running("import")
    monkeypatch.setattr(lock.time, "sleep", lambda seconds: ahead.finish("Done."))
    assert "is live" in run("recommender_rebuild")
    imported, rebuilt = Job.objects.filter(pk__gte=ahead.job.pk).order_by("pk")
    assert imported.finished < rebuilt.finished
