"""Visitors keep coming while the database, or another service, is out of order."""

import os
import signal
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.deployed.host import TOP, eventually, kill_all
from tests.deployed.load import visitors
from tests.deployed.proxy import Proxy

pytestmark = pytest.mark.services


@pytest.fixture
def host(full_host):
    return full_host


def test_database_restarts(host):
    host.serve()
    with visitors(host) as load:
        with host.postgres.stopped():
            load.goes_on(6)  # past the time for which rules are trusted
            assert load.last_box == []
        eventually(lambda: load.last_box == TOP)
    eventually(lambda: "storing views" in host.faults())
    load.assert_all_stored()


@pytest.mark.parametrize(
    ("has_run_before", "delivery"), [(True, "script"), (False, "script"), (False, "inline")]
)
def test_server_starts_during_an_outage(host, has_run_before, delivery):
    host.configure(DELIVERY=delivery)
    if has_run_before:
        host.serve()
        eventually(host.model_files)
        host.stop()
    with host.postgres.stopped():
        host.serve()
        host.open_many("/h/", 50)
    eventually(lambda: [path for path, *_ in host.views()] == ["/h/"] * 50)
    host.wait_for_box()


def test_old_connections_hang_after_a_failover(host):
    with closing(Proxy(host.postgres.port)) as proxy:
        host.configure_database(PORT=proxy.port)
        host.serve()
        with visitors(host) as load:
            eventually(lambda: load.last_box == TOP and host.views())
            proxy.fail_over()
            deadline = time.monotonic() + 30
            # Only rules that were read after the failover give a box without this page.
            host.manage("shell", "-c", "import recommender_app; recommender_app.withdraw('/a/')")
            answered = len(load.waits)
            eventually(
                lambda: load.last_box == ["/b/", "/c/", "/d/"] and len(host.views()) >= answered,
                deadline - time.monotonic(),
            )
        eventually(lambda: host.faults().keys() & {"storing views", "reading the rules"})
        load.assert_all_stored()


def test_our_tables_are_locked(host):
    host.serve()
    with visitors(host) as load, host.locked("view", "state", "page", "build", "fault"):
        load.goes_on(3)
    load.assert_all_stored()


@pytest.mark.parametrize("workers", [1, 2])
def test_views_table_is_locked_while_workers_are_recycled(host, workers):
    # With --preload a new worker is ready at once, so a long wait can only be ours.
    host.serve("gunicorn-preload", "--workers", workers, "--max-requests", 100)
    blocked = []

    def recycled():
        blocked.append(host.backends("wait_event_type = 'Lock'"))
        return host.log.count("Autorestarting worker")

    with visitors(host) as load:
        eventually(lambda: recycled() >= workers)
        load.goes_on()
        usual_wait, before = max(load.waits), recycled()
        with host.locked("view"):
            eventually(lambda: recycled() >= before + 6 or max(load.waits) > usual_wait + 2, 60)
            assert max(load.waits) <= usual_wait + 2
            eventually(lambda: recycled() and "storing views" in host.faults())
    assert max(blocked) <= 2
    load.assert_all_stored()


def test_redis_stops_and_a_rebuild_is_killed_with_its_celery_worker(host):
    host.serve()
    worker = host.start_celery()
    with visitors(host) as load, host.locked("blob"):
        host.send("rebuild")
        eventually(lambda: [status for status, _ in host.rebuilds()] == ["running"], 60)
        kill_all(host.redis)
        load.goes_on(1)
        kill_all(worker)
        [(runner,)] = host.sql("SELECT runner FROM recommender_app_job WHERE status = 'running'")
        job = int(runner.split()[1])  # a process of its own, which outlives the worker
        os.kill(job, signal.SIGKILL)
        eventually(lambda: not Path(f"/proc/{job}").exists())
    load.assert_all_stored()
    assert "Model 2 is live" in host.manage("recommender_rebuild")
    assert [status for status, _ in host.rebuilds()] == ["failed", "done"]
