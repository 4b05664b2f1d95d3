import os
import subprocess
import sys
import time

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError

from recommender_app.jobs.runner import lock, uploads
from recommender_app.jobs.runner.kinds import carry_out
from recommender_app.jobs.runner.lock import Run, Taken
from recommender_app.models import Blob, Job
from recommender_app.progress import JobError, for_this_terminal
from tests.helpers import run


@pytest.fixture
def pruning(db):
    pruning = Run(Job.objects.create(kind="prune"))
    pruning.claim()
    return pruning


def fall_silent():
    Job.objects.update(heartbeat=time.time() - 61)


def test_second_job_of_a_kind_is_skipped(pruning):
    with pytest.raises(CommandError, match="Another prune job is running"):
        run("recommender_prune")
    pruning.finish("Done.")
    assert "Pruned 0" in run("recommender_prune")
    assert list(Job.objects.order_by("pk").values_list("status", flat=True)) == ["done", "skipped", "done"]


def test_silent_job_is_replaced_and_cannot_go_on(pruning):
    Blob.write([b"working file"], job=pruning.job)
    fall_silent()
    run("recommender_prune")
    with pytest.raises(JobError, match="another took its place"):
        pruning("Going live", 0, None)
    assert Job.objects.get(pk=pruning.job.pk).status == "failed"
    assert not Blob.objects.exists()


def test_redelivered_job_waits_for_its_runner_and_takes_over_when_that_died(pruning):
    with pytest.raises(Taken):
        carry_out(Job.objects.get())
    fall_silent()
    assert carry_out(Job.objects.get()) == Job.objects.get().summary == "Pruned 0 views."


def test_job_that_keeps_killing_its_worker_is_given_up(pruning):
    for _ in range(lock.MOST_DEATHS - 1):
        fall_silent()
        Run(Job.objects.get()).claim()
    fall_silent()
    with pytest.raises(JobError, match="lack of memory"):
        carry_out(Job.objects.get())


def test_history_is_bounded_and_keeps_no_example_address(pruning, monkeypatch):
    pruning.finish(f"3 skipped, such as {for_this_terminal('/leden/»dossier/')}")
    assert Job.objects.get().summary == "3 skipped"
    monkeypatch.setattr(lock, "JOBS_KEPT", 2)
    for _ in range(3):
        run("recommender_prune")
    assert Job.objects.count() == 2


def test_job_whose_process_is_gone_gives_way_at_once_on_its_own_host(pruning):
    ended = subprocess.Popen([sys.executable, "-c", ""])
    ended.wait()
    job = Job.objects.get()
    assert not job.has_died
    job.runner = job.runner.replace(f" {os.getpid()} ", f" {ended.pid} ")
    assert job.has_died
    job.runner += ".elsewhere"
    assert not job.has_died


def test_reserved_job_is_taken_over_once(db):
    job = Job.objects.create(kind="prune")
    Run(job).claim("reserved")
    assert "Pruned 0" in run("recommender_run_job", job.pk, "--reservation=reserved")
    with pytest.raises(Taken):
        Run(job).take_over("reserved")


def test_upload_is_refused_with_another_key(db):
    job = Job.objects.create(kind="import")
    uploads.store(job, [ContentFile(b"line", "log")], uploads.new_key())
    with pytest.raises(JobError, match="Upload it again"):
        carry_out(job, upload_key=uploads.new_key())
