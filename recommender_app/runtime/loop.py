from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

from django.db import connections


class Loop:
    """A thread that repeats some work. Waking it is safe from a signal handler."""

    def __init__(self, name: str, work: Callable[[], None], seconds: float) -> None:
        self.rounds = 0
        self._go_on: SimpleQueue[bool] = SimpleQueue()
        self._thread = Thread(target=self._run, args=(work, seconds), name=f"kijkook {name}", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        if self._go_on.empty():
            self._go_on.put(True)

    def stop(self, timeout: float) -> None:
        self._go_on.put(False)
        self._thread.join(timeout)

    def _run(self, work: Callable[[], None], seconds: float) -> None:
        go_on = True
        while go_on:
            work()
            _return_pooled_connections()
            self.rounds += 1
            with suppress(Empty):
                go_on = self._go_on.get(timeout=seconds)
        close_connections()


def _return_pooled_connections() -> None:
    """A pool's few connections are for the host's requests."""
    if any(one.settings_dict["OPTIONS"].get("pool") for one in connections.all(initialized_only=True)):
        close_connections()


def close_connections() -> None:
    with suppress(Exception):
        connections.close_all()
