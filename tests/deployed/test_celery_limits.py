"""A long job of ours, under the limits of the host's Celery and its broker."""

import sys
import time

import pytest

from tests.deployed.host import eventually
from tests.deployed.rabbitmq import start_rabbitmq

pytestmark = pytest.mark.services
CONSUMER_TIMEOUT = 8


def start_worker(host, *options):
    """With one process, so that a job in it would hold up every other task."""
    command = "-m celery -A tests.host.celery worker -c 1 -l info --without-mingle --without-gossip"
    return host.start(sys.executable, *command.split(), *options)


def statuses(host):
    """Of the latest job of each kind."""
    return dict(host.sql("SELECT kind, status FROM recommender_app_job ORDER BY id"))


def send(host, name, *arguments, **options):
    from celery import Celery  # which `make test` does not install

    with Celery(broker=host.broker, set_as_current=False) as app:
        app.send_task(name, arguments, **options)


@pytest.mark.parametrize(
    ("limits", "options"),
    [
        ({"CELERY_TASK_SOFT_TIME_LIMIT": 2, "CELERY_TASK_TIME_LIMIT": 3}, []),
        ({}, ["--soft-time-limit=2", "--time-limit=3"]),
    ],
    ids=["settings", "command line"],
)
def test_update_outlasts_the_time_limits_and_its_own_expiry(full_host, limits, options):
    host = full_host
    host.configure(limits | {"CELERY_BROKER_TRANSPORT_OPTIONS": {}}, SITES=[host.origin])
    host.serve("uvicorn")
    start_worker(host, *options)
    eventually(lambda: " ready." in host.log, 60)
    with host.locked("page"):
        send(host, "recommender_app.tasks.update", expires=4)
        eventually(lambda: statuses(host).get("crawl") == "running")
        time.sleep(5)
    expected = dict.fromkeys(["import", "crawl", "rebuild", "count", "prune"], "done")
    eventually(lambda: statuses(host) == expected, 60)
    assert len(host.digests()) == 2


def test_worker_runs_the_hosts_tasks_during_a_job_that_outlasts_the_consumer_timeout(full_host):
    host = full_host
    host.broker = start_rabbitmq(host, CONSUMER_TIMEOUT)
    host.configure({"CELERY_BROKER_URL": host.broker, "CELERY_BROKER_TRANSPORT_OPTIONS": {}})
    worker = start_worker(host)
    with host.locked("build", mode="EXCLUSIVE"):
        host.send("rebuild")
        eventually(lambda: statuses(host)["rebuild"] == "running", 60)
        send(host, "celery.accumulate", 1, task_id="of-the-host")
        time.sleep(CONSUMER_TIMEOUT + 2)
        assert "PRECONDITION_FAILED" not in host.log
        assert "[of-the-host] succeeded" in host.log
    eventually(lambda: "Model 2 is live" in host.log, 60)
    assert worker.poll() is None
