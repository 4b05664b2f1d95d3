"""The one worker on a host that talks to the database: whichever holds the keeper's lock."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path

from django.db import Error

from recommender_app.runtime.allowances_file import AllowancesFile
from recommender_app.runtime.connection import OwnConnection
from recommender_app.runtime.facts import Facts, confirm, newest_file, read_facts
from recommender_app.runtime.faults import Faults, store_faults
from recommender_app.runtime.recording import store_views
from recommender_app.runtime.spool import Entry, Spool
from recommender_app.store.folder import HostLock, private_folder

BATCH_BYTES = 200_000
STORING_SECONDS = 1.0  # at a stretch, so that a backlog does not let the rules grow old
PATIENCE_SECONDS = 2.0  # a lock that is gone sooner is no fault
STOPPING_SECONDS = 3.0
FRESH_SECONDS = 3.0


class Keeper:
    def __init__(self, views: Spool, faults: Faults) -> None:
        self.lock, self.connection = HostLock("keeper"), OwnConnection()
        self.facts: Facts | None = None
        self._file: Path | None = None
        self._confirmed = -inf
        self._views, self._faults = views, faults
        self._allowances = AllowancesFile()

    def share_facts(self) -> None:
        """Leave the rules where the host's workers find them."""
        started, previous = time.time(), self.facts or self._inherited_facts()
        try:
            with self.connection.impatient():
                self.facts = read_facts(previous)
        except Exception:
            if started - self._confirmed < PATIENCE_SECONDS and time.time() - started < PATIENCE_SECONDS:
                return
            raise
        if self.facts is not previous or not (self._file and self._file.exists()):
            self._file = None  # if writing fails, the outdated file must not be confirmed later
            try:
                self._file = self.facts.write()
            except OSError as error:
                self._faults.note_disk_error("writing the rules to disk", error)
                return
        confirm(self._file, started)
        self._confirmed = started

    def fresh_facts(self) -> Facts | None:
        """None unless this process is the keeper, and the database answers."""
        return self.facts if self.lock.is_held and time.time() - self._confirmed < FRESH_SECONDS else None

    def store(self, seconds: float = STORING_SECONDS) -> None:
        """Move views and faults from the spool into the database."""
        try:
            self._empty(self._views, self._store_views, time.monotonic() + seconds)
            self._allowances.save_if_due()
            _failure_mark().unlink(missing_ok=True)
        except Exception as error:
            if note_failure() > PATIENCE_SECONDS or isinstance(error, TimeoutError):
                self._faults.note("storing views", error)
        with self._faults.contained("storing faults"), suppress(Error):  # an outage is already among them
            self._empty(self._faults.spool, store_faults, 0)

    def hand_in(self) -> None:
        """Store what is left, unless a worker that goes on running is the keeper.

        Workers stop one at a time here, so the last one always finds the keeper's lock free.
        """
        with HostLock("stopping").held(STOPPING_SECONDS), self.lock.held() as is_keeper:
            if is_keeper:
                self.store(STOPPING_SECONDS)
                self._allowances.save()
            self.connection.close()

    def _store_views(self, entries: Sequence[Entry]) -> None:
        store_views(entries, self._allowances.to_change())

    def _empty(self, spool: Spool, store: Callable[[Sequence[Entry]], None], deadline: float) -> None:
        while True:
            with spool.taking(BATCH_BYTES) as entries:
                if entries:
                    with self.connection.impatient():
                        store(entries)
            if not spool.has_backlog or time.monotonic() > deadline:
                return

    def _inherited_facts(self) -> Facts | None:
        """Those of the keeper before, so that recycling a worker does not make all others read them again."""
        with suppress(Exception):
            if found := newest_file():
                self.facts, (self._confirmed, self._file) = Facts.from_file(found[1]), found
        return self.facts


def _failure_mark() -> Path:
    """A file, so that it outlasts a recycled keeper."""
    return private_folder() / "storing-fails"


def storing_fails(seconds: float = PATIENCE_SECONDS) -> bool:
    """Whether it has failed for this long."""
    return _failure_mark().exists() and note_failure() >= seconds


def note_failure() -> float:
    """For how many seconds storing views has failed."""
    try:
        with suppress(FileExistsError):
            _failure_mark().touch(exist_ok=False)
        return time.time() - _failure_mark().stat().st_mtime
    except OSError:
        return inf
