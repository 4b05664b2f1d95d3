"""The state of one process, and when its background work starts and stops."""

import atexit
import os
from collections.abc import Callable
from pathlib import Path
from threading import Lock, current_thread
from typing import Any

from django.core.handlers.asgi import ASGIHandler
from django.core.signals import request_started
from django.dispatch import receiver

from recommender_app.conf import under_test_runner
from recommender_app.models import changed
from recommender_app.runtime.background import Background
from recommender_app.runtime.faults import Faults
from recommender_app.runtime.live import Live
from recommender_app.runtime.loop import Loop
from recommender_app.runtime.rechecks import Rechecks
from recommender_app.runtime.recording import SpooledView
from recommender_app.runtime.spool import Spool
from recommender_app.runtime.termination import before_termination
from recommender_app.store.folder import close_inherited_locks, private_folder


class Worker:
    def __init__(self, folder: Callable[[], Path] = private_folder) -> None:
        self.pid = os.getpid()
        self.live = Live()
        self.views = Spool("views", folder)
        self.faults = Faults(Spool("faults", folder))
        self.rechecks = Rechecks(folder, self.faults)
        self.is_manual = False  # tests do the background work themselves
        self._background: Background | None = None
        self._starting = Lock()

    @property
    def is_running(self) -> bool:
        return self._background is not None

    def serve(self) -> bool:
        """Called for each request. False if we are to keep out of it.

        Nothing starts before the first request: until then, the process may be a master that will fork.
        """
        if self._background or self.is_manual:
            return True
        if under_test_runner():
            return False
        with self._starting, self.faults.contained("starting threads"):
            if not self._background:
                background = Background(self.live, self.views, self.faults, self.rechecks)
                background.start()
                self._background = background
                before_termination(_stop)
        return True

    def record(self, view: SpooledView) -> None:
        self.views.add(view)
        if self._background and self._background.is_stopping:
            self._background.stop()  # the process may now end at any moment

    def stop(self) -> None:
        if self._background:
            self._background.stop()


_worker = Worker()


def worker() -> Worker:
    if _worker.pid != os.getpid():  # uWSGI forks without telling Python
        _start_afresh()
    return _worker


def replace_worker(new: Worker) -> Worker:
    global _worker
    old, _worker = _worker, new
    return old


def _start_afresh() -> None:
    """A forked child has none of its parent's threads."""
    replace_worker(Worker())
    close_inherited_locks()


def _stop() -> None:
    worker().stop()


@receiver(changed)
def _note_own_change(**kwargs: Any) -> None:
    if not isinstance(current_thread(), Loop):
        worker().live.note_own_change()


@receiver(request_started, sender=ASGIHandler)
async def _on_event_loop(**kwargs: Any) -> None:
    # Only the main thread may handle signals, and one sync middleware moves ours off it.
    request_started.disconnect(_on_event_loop, sender=ASGIHandler)
    if not under_test_runner():
        before_termination(_stop)


atexit.register(_stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
