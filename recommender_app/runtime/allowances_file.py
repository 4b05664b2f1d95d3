"""Hands the day's allowances from one keeper to the next, so that recycling a worker renews none."""

import time
from collections import Counter
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from recommender_app.engine.arrays import Ints
from recommender_app.runtime.allowances import Allowances
from recommender_app.store.folder import private_folder

SAVING_SECONDS = 30  # what a keeper that is killed forgets


class AllowancesFile:
    def __init__(self) -> None:
        self._saved = time.monotonic()
        self._has_changed = False

    def to_change(self) -> Allowances:
        self._has_changed = True
        return self._allowances

    def save_if_due(self) -> None:
        """A new day is saved at once, so that no file holds the clients of the day before."""
        if self._allowances.turn_day():
            self._has_changed = True
        elif time.monotonic() - self._saved < SAVING_SECONDS:
            return
        self.save()

    def save(self) -> None:
        if not self._has_changed:
            return
        own, self._saved, self._has_changed = self._allowances, time.monotonic(), False
        with suppress(OSError):  # on a full disk, memory will do
            partial = _path().with_suffix(".partial")
            try:
                with partial.open("wb") as file:
                    numbers = [own.day, own.clients, own.clients_before]
                    np.savez(file, numbers, *map(_as_array, (own.used, own.lengths, own.verdicts)))
                partial.replace(_path())
            finally:
                partial.unlink(missing_ok=True)

    @cached_property
    def _allowances(self) -> Allowances:
        """Read at the first use, when this process has become the keeper."""
        own = Allowances()
        with suppress(OSError, ValueError, EOFError, BadZipFile), _path().open("rb") as file:
            numbers, *tables = (array.tolist() for array in np.load(file).values())
            used, lengths, own.verdicts = (dict(zip(*table, strict=True)) for table in tables)
            own.used, own.lengths = Counter(used), Counter(lengths)
            own.day, own.clients, own.clients_before = numbers
        return own


def _as_array(table: dict[int, int]) -> Ints:
    return np.array([np.fromiter(column, np.int64, len(table)) for column in (table, table.values())])


def _path() -> Path:
    return private_folder() / "allowances.npz"
