import os
import signal
import subprocess
import sys
import time

import pytest

from tests.deployed.host import children_of, eventually, kill_all

pytestmark = pytest.mark.services
STORING, DONE = ("running", "Storing the model"), ("done", "Going live")


@pytest.fixture
def host(full_host):
    return full_host


def wait_for(host, *rebuilds):
    eventually(lambda: host.rebuilds() == list(rebuilds), 60)


def held_up(host):
    """A rebuild gets as far as storing its model."""
    return host.locked("build", mode="EXCLUSIVE")


def has_no_working_files(host):
    return host.sql("SELECT count(*) FROM recommender_app_blob WHERE job_id IS NOT NULL") == [(0,)]


def test_rebuild_over_workers_gives_the_model_of_one_process(host):
    host.start_celery()
    host.send("rebuild")
    wait_for(host, DONE)
    alone, distributed = host.digests()
    assert distributed == alone
    assert host.log.count("count_shard") >= 2 * 4  # received and succeeded
    eventually(lambda: has_no_working_files(host))


def test_update_without_a_result_backend_rebuilds_in_one_task(host):
    host.configure({"CELERY_RESULT_BACKEND": None})
    host.start_celery()
    host.send("update")
    wait_for(host, DONE)
    eventually(lambda: host.sql("SELECT status FROM recommender_app_job WHERE kind = 'prune'") == [("done",)])
    assert "count_shard[" not in host.log


@pytest.mark.parametrize("victim", ["the whole worker", "its processes"])
def test_rebuild_whose_worker_is_killed_is_finished_by_the_next(host, victim):
    worker = host.start_celery()
    with held_up(host):
        host.send("rebuild")
        wait_for(host, STORING)
        if victim == "the whole worker":
            kill_all(worker)
            host.start_celery()
        else:
            for child in children_of(worker):
                os.kill(child, signal.SIGKILL)
        assert host.sql("SELECT live_id FROM recommender_app_state") == [(1,)]
    wait_for(host, DONE)
    assert host.sql("SELECT deaths FROM recommender_app_job ORDER BY id DESC LIMIT 1") == [(1,)]
    assert host.sql("SELECT live_id FROM recommender_app_state") != [(1,)]
    assert len(set(host.digests())) == 1


def test_rebuild_that_outlasts_the_visibility_timeout_runs_once(host):
    host.start_celery()
    with held_up(host):
        host.send("rebuild")
        wait_for(host, STORING)
        time.sleep(1)
        host.start_celery()  # on starting, it takes back the tasks that seem lost
        eventually(lambda: "Retry in 10s: Taken" in host.log)
    wait_for(host, DONE)
    eventually(lambda: host.log.count("Model 2 is live") == 2)
    assert len(host.digests()) == 2


def test_one_rebuild_at_a_time(host):
    host.start_celery()
    with held_up(host):
        host.send("rebuild")
        host.send("rebuild")
        eventually(lambda: sorted(host.rebuilds()) == [STORING, ("skipped", "")], 60)
        command = [sys.executable, "-m", "django", "recommender_rebuild"]
        third = subprocess.run(command, env=host.environment, capture_output=True, text=True)
        assert (third.returncode, "Another rebuild job is running" in third.stderr) == (1, True)
    eventually(lambda: DONE in host.rebuilds())
    assert len(host.digests()) == 2


def test_beat_schedule_names_a_task():
    from recommender_app import tasks
    from recommender_app.schedule import BEAT_SCHEDULE

    assert [entry["task"] for entry in BEAT_SCHEDULE.values()] == [tasks.update.name]


def test_admin_starts_jobs_through_celery_and_says_when_redis_is_down(host):
    launch = (
        "import tests.host.celery; from recommender_app.jobs.runner.launch import launch; launch('prune')"
    )
    host.configure(RETENTION_DAYS=None)  # the host's views have a fixed date
    host.start_celery()
    host.manage("shell", "-c", launch)
    eventually(lambda: "Pruned 0 views" in host.log, 60)
    kill_all(host.redis)
    host.manage("shell", "-c", launch)
    jobs = host.sql("SELECT status, summary FROM recommender_app_job WHERE kind = 'prune' ORDER BY id")
    assert [status for status, _ in jobs] == ["done", "failed"]
    assert "broker running" in jobs[1][1]
