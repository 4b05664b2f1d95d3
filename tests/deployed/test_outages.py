"""Visitors keep coming while parts of the site break."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import httpx
import pytest

from tests.deployed.host import children_of, eventually, kill_all

pytestmark = pytest.mark.services


@pytest.fixture
def host(full_host):
    full_host.serve()
    return full_host


@contextmanager
def load(host, may_drop=0):
    """Yields the times of the views served. Any error fails the test, but for `may_drop` cut connections."""
    stop, served, dropped = Event(), [], []

    def visit():
        visitor = host.visitor()
        while not stop.wait(0.01):
            try:
                visitor.open("/h/")
                served.append(time.time())
            except httpx.TransportError as error:
                dropped.append(error)

    with ThreadPoolExecutor(3) as pool:
        visitors = [pool.submit(visit) for _ in range(3)]
        try:
            serves_more(served)
            yield served
            serves_more(served)
        finally:
            stop.set()
    for visitor in visitors:
        visitor.result()
    assert len(dropped) <= may_drop, dropped


def serves_more(served, seconds=1):
    time.sleep(seconds)
    before = len(served)
    eventually(lambda: len(served) > before + 20)


def assert_all_stored(host, served):
    host.stop()
    assert len(host.views()) == len(served)


def test_database_restarts(host):
    with load(host) as served:
        host.postgres.stop()
        try:
            serves_more(served, 6)  # past the time for which rules are trusted
        finally:
            host.postgres.start()
    eventually(lambda: ("storing views",) in host.sql("SELECT activity FROM recommender_app_fault"))
    assert_all_stored(host, served)


def test_our_tables_are_locked(host):
    with load(host) as served, host.locked("view", "state", "page", "build", "fault"):
        serves_more(served, 3)
    assert_all_stored(host, served)


def test_redis_stops_and_the_celery_worker_is_killed_mid_rebuild(host):
    worker = host.start_celery()
    with load(host) as served, host.locked("blob"):
        host.send("rebuild")
        eventually(lambda: [status for status, _ in host.rebuilds()] == ["running"], 60)
        kill_all(host.redis)
        serves_more(served)
        kill_all(worker)
    assert_all_stored(host, served)
    assert "Model 2 is live" in host.manage("recommender_rebuild")
    assert [status for status, _ in host.rebuilds()] == ["failed", "done"]


def test_web_worker_is_stopped(host):
    with load(host) as served:
        os.kill(children_of(host.server)[0], signal.SIGTERM)
    assert_all_stored(host, served)


def test_web_worker_is_killed(host):
    """The server drops the one request that the worker was handling."""
    with load(host, may_drop=1) as served:
        serves_more(served, 3)
        killed = time.time()
        os.kill(children_of(host.server)[0], signal.SIGKILL)
    host.stop()
    at_risk = sum(killed - 2 < moment < killed + 0.1 for moment in served)
    assert len(served) - at_risk <= len(host.views()) <= len(served) + 1
