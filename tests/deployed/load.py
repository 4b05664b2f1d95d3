"""Visitors who keep opening a page while a test breaks something."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from threading import Event

import httpx

from tests.deployed.host import eventually

VISITORS = 3
VIEWS_PER_SESSION = 400


class Load:
    def __init__(self, host):
        self.host, self.ended = host, Event()
        self.waits = []  # for each view that was answered
        self.dropped = []
        self.last_box = None

    def visit(self):
        for number in count():
            if self.ended.wait(0.02):
                return
            if number % VIEWS_PER_SESSION == 0:
                visitor = self.host.visitor()
            start = time.monotonic()
            try:
                self.last_box = visitor.open("/h/")
                self.waits.append(time.monotonic() - start)
            except httpx.TransportError as error:
                self.dropped.append(error)

    def goes_on(self, seconds=0, views=20):
        time.sleep(seconds)
        before = len(self.waits)
        eventually(lambda: len(self.waits) >= before + views)

    def assert_all_stored(self):
        """Each answered view is stored while the server runs, and once. A dropped one may be stored too."""
        eventually(lambda: len(self.host.views()) >= len(self.waits))
        self.host.stop()
        assert len(self.host.views()) <= len(self.waits) + len(self.dropped)


@contextmanager
def visitors(host, may_drop=0):
    """Any error fails the test, but for `may_drop` cut connections."""
    load = Load(host)
    with ThreadPoolExecutor(VISITORS) as pool:
        running = [pool.submit(load.visit) for _ in range(VISITORS)]
        try:
            load.goes_on()
            yield load
            load.goes_on()
        finally:
            load.ended.set()
            for visitor in running:
                visitor.result()
    assert len(load.dropped) <= may_drop, load.dropped
