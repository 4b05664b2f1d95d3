"""Work that may take seconds. It has the host's second connection, so that it never holds up the first."""

import time
from collections.abc import Callable, Mapping, Sequence
from subprocess import Popen

from recommender_app.jobs.runner.launch import start_command
from recommender_app.runtime.connection import OwnConnection
from recommender_app.runtime.facts import Facts
from recommender_app.runtime.faults import Faults
from recommender_app.runtime.rechecks import Rechecks
from recommender_app.runtime.repair import copy_live_model
from recommender_app.runtime.spool import Entry, Spool
from recommender_app.store.folder import HostLock
from recommender_app.store.model_files import ModelFile

LONGEST_SECONDS = 120
COPYING_SECONDS = 1.0  # at a stretch, so that a large model does not delay the check of a page
TURN_SECONDS = 2.0
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 30.0


class BackOff:
    """Doubles the pause after each failure."""

    def __init__(self) -> None:
        self._pause = self._next = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next

    def note(self, succeeded: bool) -> None:
        self._pause = 0 if succeeded else min(max(2 * self._pause, FIRST_PAUSE), LONGEST_PAUSE)
        self._next = time.monotonic() + self._pause


class SlowWork:
    def __init__(self, rechecks: Rechecks, faults: Faults) -> None:
        self.connection = OwnConnection()
        self._rechecks, self._faults = rechecks, faults
        self._lock = HostLock("second-connection")
        self._back_offs: dict[str, BackOff] = {}
        self._wanted_build: int | None = None
        self._look: Popen[bytes] | None = None

    def copy_model(self, facts: Facts) -> bool:
        """Whether the host has the live model now."""
        if facts.live_build != self._wanted_build:
            self._wanted_build, self._back_offs["copying the model"] = facts.live_build, BackOff()
        return bool(self._attempt("copying the model", self._copy_model))

    def recheck(self) -> None:
        self._attempt("checking a page", self._rechecks.check_suspects)
        self._attempt("fetching changed pages", self._rechecks.check_refreshes)
        self._attempt("checking a page", self._rechecks.check_holds)
        self._attempt("looking for new pages", self._start_look)

    def take_unwritten(self, handlers: Mapping[Spool, Callable[[Sequence[Entry]], None]]) -> None:
        """What a full disk refuses cannot reach the keeper, so each worker in turn handles its own."""

        def handle_all() -> None:
            for spool, handle in handlers.items():
                with spool.taking_unwritten() as entries:
                    handle(entries)

        try:
            self._lock.acquire(TURN_SECONDS)
        except OSError:  # a folder that cannot be used at all has no lock either
            with self._faults.contained("storing views"), self.connection.in_use(LONGEST_SECONDS):
                handle_all()
            self.connection.close()
        else:
            self._attempt("storing views", handle_all)

    def _start_look(self) -> None:
        if self._look and self._look.poll() is not None:
            ended, self._look = self._look, None
            if ended.returncode:
                raise ChildProcessError("The command recommender_look failed. See the server's log.")
        if not self._look and self._rechecks.claim_look():
            self._look = start_command("recommender_look")

    def _copy_model(self) -> bool:
        file = ModelFile.of(self._wanted_build)
        if file and file.path.exists() and not file.is_whole:
            self._faults.note(
                "copying the model", OSError(f"{file.path} was cut short, and is copied again.")
            )
        return copy_live_model(COPYING_SECONDS)

    def _attempt(self, activity: str, work: Callable[[], object]) -> object:
        """What the work returns, or None if it failed or has to wait."""
        back_off, result = self._back_offs.setdefault(activity, BackOff()), None
        try:
            with self._lock.held() as is_our_turn:
                if is_our_turn and back_off.is_due:
                    with self.connection.in_use(LONGEST_SECONDS):
                        result = work()
                    self.connection.close()
                    back_off.note(succeeded=True)
        except Exception as error:
            back_off.note(succeeded=False)
            self._faults.note(activity, error)
        return result
