"""Keeps this process's snapshot up to date."""

import time
from contextlib import suppress
from math import inf
from pathlib import Path
from threading import Lock

from recommender_app.models.blobs import Damaged
from recommender_app.runtime.facts import Facts, newest_file, read_facts
from recommender_app.runtime.repair import copy_live_model
from recommender_app.runtime.snapshot import Snapshot

# Older rules may miss a withdrawal, so no box is made from them.
TRUSTED_SECONDS = 5.0


class Live:
    def __init__(self) -> None:
        self.trusted_seconds = TRUSTED_SECONDS
        self._snapshot: Snapshot | None = None
        self._confirmed = -inf  # when its facts were last known to be true
        self._own_change = -inf
        self._file: tuple[Path, Facts] | None = None
        self._adopting = Lock()

    @property
    def age(self) -> float:
        return abs(time.time() - self._confirmed)  # the clock may have been set back

    @property
    def is_outdated(self) -> bool:
        """Whether this process has changed something since."""
        return self._own_change >= self._confirmed > -inf

    def latest(self) -> Snapshot | None:
        """However old, it still knows page ids, so views are recorded through an outage."""
        snapshot = self._snapshot
        return None if snapshot and snapshot.loaded and not snapshot.loaded.is_whole else snapshot

    def trusted(self) -> Snapshot | None:
        """The snapshot, if a box may be made from it."""
        return self.latest() if self.age < self.trusted_seconds else None

    def note_own_change(self) -> None:
        self._own_change = time.time()

    def read_file(self) -> None:
        """How a web worker gets its snapshot: from what the keeper has left in the host's folder."""
        with suppress(FileNotFoundError):  # replaced just now; the next round finds the new one
            if found := newest_file():
                confirmed, path = found
                if not self._file or self._file[0] != path:
                    self._file = path, Facts.from_file(path)
                self._adopt(self._file[1], confirmed)

    def read_database(self, may_copy: bool = True) -> None:
        """How any other process gets it. Copying a new model may take seconds."""
        started, self._own_change = time.time(), -inf
        facts = read_facts(self._snapshot.facts if self._snapshot else None)
        try:
            if may_copy and facts.lacks_live_model:
                with suppress(Damaged):  # it is being rebuilt
                    copy_live_model()
                facts = read_facts(facts)
        finally:
            self._confirmed = min(self._confirmed, started)
            self._adopt(facts, started)

    def _adopt(self, facts: Facts, confirmed: float) -> None:
        with self._adopting:
            previous = self.latest()
            if confirmed < self._confirmed <= time.time():
                return
            if not previous or previous.facts is not facts:
                loaded = previous.loaded if previous and previous.facts.model == facts.model else None
                if facts.model and not loaded:
                    if not facts.model.is_whole:
                        return  # the keeper sees that too, and mends it
                    loaded = facts.model.open()
                self._snapshot = Snapshot.of(facts, loaded)
            self._confirmed = confirmed
