import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from tests.deployed.host import eventually, kill_all
from tests.settings import INSTALLED_APPS

pytestmark = pytest.mark.services
STORING, DONE = ("running", "Storing the model"), ("done", "Going live")


@pytest.fixture
def host(full_host):
    full_host.configure({"INSTALLED_APPS": [*INSTALLED_APPS, "tests.deployed.small_shards.SmallShards"]})
    return full_host


def wait_for(host, *rebuilds):
    eventually(lambda: host.rebuilds() == list(rebuilds), 60)


def held_up(host):
    """A rebuild gets as far as storing its model."""
    return host.locked("build", mode="EXCLUSIVE")


def process_of_the_job(host):
    [(runner,)] = host.sql("SELECT runner FROM recommender_app_job WHERE status = 'running'")
    return int(runner.split()[1])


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


@pytest.mark.parametrize("victim", ["the job", "the job and its worker"])
def test_rebuild_whose_process_is_killed_is_run_again(host, victim):
    worker = host.start_celery()
    with held_up(host):
        host.send("rebuild")
        wait_for(host, STORING)
        pid = process_of_the_job(host)
        if victim == "the job and its worker":
            kill_all(worker)
            time.sleep(3)  # Redis counts its visibility timeout from when a retry is due
            host.start_celery()
        os.kill(pid, signal.SIGKILL)
        assert host.sql("SELECT live_id FROM recommender_app_state") == [(1,)]
    wait_for(host, DONE)
    assert host.sql("SELECT deaths FROM recommender_app_job ORDER BY id DESC LIMIT 1") == [(1,)]
    assert host.sql("SELECT live_id FROM recommender_app_state") != [(1,)]
    assert len(set(host.digests())) == 1


def test_rebuild_goes_on_when_its_worker_is_stopped(host):
    worker = host.start_celery()
    with held_up(host):
        host.send("rebuild")
        wait_for(host, STORING)
        worker.terminate()
        worker.wait(30)
    wait_for(host, DONE)


def test_task_that_is_delivered_twice_runs_its_job_once(host):
    from celery import Celery  # which `make test` does not install

    host.start_celery()
    with held_up(host), Celery(broker=host.broker, set_as_current=False) as app:
        app.send_task("recommender_app.tasks.rebuild", task_id="twice")
        wait_for(host, STORING)
        app.send_task("recommender_app.tasks.rebuild", task_id="twice")
        time.sleep(1)
    wait_for(host, DONE)
    eventually(lambda: host.log.count("Model 2 is live") >= 2)
    assert len(host.digests()) == 2


def test_update_goes_on_when_the_crawl_meets_a_database_error(host):
    host.configure(SITES=[host.origin])
    with host.connect() as connection:
        connection.execute("ALTER TABLE recommender_app_page RENAME TO lost")
    host.start_celery()
    host.send("update")
    query = "SELECT kind, status FROM recommender_app_job WHERE id > 3"
    expected = {"crawl": "failed", "rebuild": "failed", "count": "done", "prune": "done"}
    eventually(lambda: dict(host.sql(query)) == expected, 60)
    assert "The database reported an error" in host.log and "Traceback" not in host.log


def test_upload_reaches_the_job_and_its_key_stays_out_of_the_log(host):
    script = """
import tests.host.celery
from django.core.files.base import ContentFile
from recommender_app.jobs.runner.launch import launch
launch("import", files=[ContentFile(b"session,time,url\\n9,2026-06-09T12:00:00Z,/a/\\n", "views.csv")])
"""
    host.start_celery()
    host.manage("shell", "-c", script)
    eventually(lambda: "succeeded" in host.log, 60)
    assert "kept 1 view" in host.log and "Retry in" in host.log
    assert "upload_key" not in host.log


@pytest.mark.parametrize("scheme", ["redis", "amqp"])
def test_launch_soon_gives_up_on_a_broker_that_never_answers(host, scheme):
    script = """
import time, tests.host.celery
from recommender_app.jobs.runner.launch import launch
start = time.monotonic()
launch("prune")
assert time.monotonic() - start < 10
"""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        host.configure({"CELERY_BROKER_URL": f"{scheme}://127.0.0.1:{silent.getsockname()[1]}"})
        assert host.start(sys.executable, "-m", "django", "shell", "-c", script).wait(30) == 0
    assert host.sql("SELECT status FROM recommender_app_job WHERE kind = 'prune'") == [("failed",)]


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
