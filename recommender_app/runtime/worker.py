"""The state of one web worker process, and the threads that keep the database out of its requests."""

import atexit
import os
import time
from collections.abc import Callable
from threading import Lock, Thread
from typing import Any

from django.core.handlers.asgi import ASGIHandler
from django.core.signals import request_started
from django.dispatch import receiver

from recommender_app.conf import under_test_runner
from recommender_app.models import ViewRow, changed
from recommender_app.runtime import termination
from recommender_app.runtime.faults import Faults, logger
from recommender_app.runtime.live import POLL_SECONDS, Live
from recommender_app.runtime.loop import Loop, close_connections
from recommender_app.runtime.rechecks import Watch
from recommender_app.tracking.recorder import Recorder

FLUSH_SECONDS = 1.0
STARTUP_WAIT = 2.0
SHUTDOWN_WAIT = 8.0


class Worker:
    def __init__(self) -> None:
        self.live = Live()
        self.recorder = Recorder()
        self.faults = Faults()
        self.watch = Watch()
        self.is_manual = False  # tests call `sync` instead of having threads
        self.has_served = False
        self._loops: list[Loop] = []
        self._errands: dict[str, Thread] = {}
        self._starting = Lock()
        self._shutdown_deadline: float | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._loops)

    def serve(self) -> bool:
        """Called for each request. False if we are to keep out of it.

        Nothing starts before the first request: until then, the process may be a master that will fork.
        """
        if self.is_manual:
            return True
        if not self.has_served:
            if under_test_runner():
                return False
            with self.faults.contained("starting threads"):
                self.start()
            self.has_served = True
        return True

    def start(self) -> None:
        with self._starting:
            if not self._loops:
                self._loops = [
                    Loop("poll", self._poll, POLL_SECONDS),
                    Loop("write", self._write, FLUSH_SECONDS),
                ]
        termination.before_termination(_drain)
        deadline = time.monotonic() + STARTUP_WAIT
        while self._loops[0].rounds == 0 and time.monotonic() < deadline:
            time.sleep(0.005)
        for errand in list(self._errands.values()):
            errand.join(max(0, deadline - time.monotonic()))

    def record(self, view: ViewRow, is_correction: bool) -> None:
        if not self.recorder.record(view, is_correction):
            self.faults.note("buffering views", OverflowError("The buffer is full, so a view was dropped."))
        if self._shutdown_deadline is not None:
            self.drain()

    def drain(self) -> None:
        """Wait until all views are written. The process may now die at any moment, so later ones wait too."""
        self._shutdown_deadline = self._shutdown_deadline or time.monotonic() + SHUTDOWN_WAIT
        deadline = max(self._shutdown_deadline, time.monotonic() + 0.1)
        while self._loops and self.recorder and time.monotonic() < deadline:
            self._loops[1].wake()
            time.sleep(0.01)
        if self._loops and self.recorder:
            logger.warning("Kijk ook is stopping with %d views that it could not store.", len(self.recorder))

    def see_own_change(self) -> None:
        self.live.is_outdated = True
        if self._loops:
            self._loops[0].wake()

    def sync(self) -> None:
        """Do at once, in this thread, all that the background threads do."""
        self.recorder.flush()
        self.faults.save()
        self.watch.check()
        self.watch.check_expected()
        self.watch.look()
        self.live.refresh()

    def _poll(self) -> None:
        if self.live.snapshot is None:
            self._errand("loading the model", self.live.refresh)
            return
        self._attempt("reading the rules", self.live.refresh_rules)
        if self.live.lacks_model():
            self._errand("loading the model", self.live.refresh)
        if self.watch.due():
            self._errand("checking a page", self.watch.check)
        if self.watch.expected:
            self._errand("fetching changed pages", self.watch.check_expected)
        if self.watch.look_is_due():
            self._errand("looking for new pages", self.watch.look)

    def _write(self) -> None:
        self._attempt("storing views", self.recorder.flush)
        try:
            self.faults.save()
        except Exception:
            close_connections()  # the faults wait; what keeps them out is already among them

    def _attempt(self, activity: str, work: Callable[[], None]) -> None:
        with self.faults.contained(activity):
            work()
            return
        close_connections()  # the next attempt gets a fresh one

    def _errand(self, activity: str, work: Callable[[], None]) -> None:
        """Do slow work in a thread of its own, unless that work is still under way."""

        def run() -> None:
            self._attempt(activity, work)
            close_connections()

        if activity not in self._errands or not self._errands[activity].is_alive():
            thread = Thread(target=run, name=f"kijkook {activity}", daemon=True)
            thread.start()
            self._errands[activity] = thread


_worker = Worker()


def worker() -> Worker:
    return _worker


def replace_worker(new: Worker) -> Worker:
    global _worker
    old, _worker = _worker, new
    return old


@receiver(changed)
def _see_own_change(**kwargs: Any) -> None:
    _worker.see_own_change()


def _drain() -> None:
    _worker.drain()


@receiver(request_started, sender=ASGIHandler)
async def _on_event_loop(**kwargs: Any) -> None:
    # Only the main thread may handle signals, and one sync middleware moves ours off it.
    request_started.disconnect(_on_event_loop, sender=ASGIHandler)
    if not under_test_runner():
        termination.before_termination(_drain)


atexit.register(_drain)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: replace_worker(Worker()))
