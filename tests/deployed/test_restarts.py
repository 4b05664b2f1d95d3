"""No answered view is lost when workers are stopped, killed, reloaded or recycled."""

import os
import signal

import pytest

from tests.deployed.host import TOP, children_of, eventually, kill_all
from tests.deployed.load import VISITORS, visitors

pytestmark = pytest.mark.services


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_each_worker_ends_in_turn(host, ending):
    """One of them is the worker that stores the views. A killed worker drops the request in its hands."""
    host.serve("gunicorn-preload")
    workers = host.reach_workers(2)
    with visitors(host, may_drop=2 if ending == signal.SIGKILL else 0) as load:
        for worker in workers:
            os.kill(worker, ending)
            eventually(lambda worker=worker: worker not in children_of(host.server))
            load.goes_on()
    load.assert_all_stored()


def test_whole_server_is_killed_and_started_again(full_host):
    host = full_host
    host.serve()
    with host.locked("view"):  # so that nothing is stored before the kill
        host.open_many("/h/", 50)
        kill_all(host.server)
    host.serve()
    eventually(lambda: len(host.views()) == 50)


@pytest.mark.parametrize("options", [[], ["--lazy-apps"]], ids=["forked", "lazy"])
def test_uwsgi_starts_and_reloads(host, options):
    host.serve("uwsgi", *options)
    with visitors(host, may_drop=VISITORS) as load:
        first = host.reach_workers(4)
        host.server.send_signal(signal.SIGHUP)
        eventually(lambda: first.isdisjoint(children_of(host.server)))
        host.reach_workers(4)
        eventually(lambda: load.last_box == TOP)
    load.assert_all_stored()


def test_uwsgi_recycles_its_workers(host):
    host.serve("uwsgi", "--max-requests", 20, "--min-worker-lifetime", 1)
    with visitors(host) as load:
        eventually(lambda: host.log.count("Respawned uWSGI worker") >= 8)
    load.assert_all_stored()
