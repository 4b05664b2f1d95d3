"""What every reader of views produces, and how that is stored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from time import monotonic, sleep
from typing import Any, TypeVar

import numpy as np
import polars as pl
from django.db import connections
from django.db.models import QuerySet

from recommender_app.engine.arrays import Ints
from recommender_app.models import View, database
from recommender_app.progress import Progress

T = TypeVar("T")
BATCH = 20_000
COLUMNS = ("session", "key", "time", "page")
ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# A writer that waits for SQLite tries again less and less often. Seconds waited, and a pause to match.
PAUSES = ((0.125, 0.028), (0.225, 0.055), (float("inf"), 0.105))


@dataclass(frozen=True)
class FoundViews:
    sessions: Ints
    times: Ints
    page_ids: Ints

    def rows(self) -> pl.DataFrame:
        order = np.lexsort((self.times, self.sessions))
        sessions, times, page_ids = self.sessions[order], self.times[order], self.page_ids[order]
        keys = mixed(times, page_ids, earlier_twins(sessions, times, page_ids))
        # Views within one tick of a coarse clock keep their order by a millisecond each.
        columns = (sessions, keys, times + earlier_twins(sessions, times), page_ids)
        return pl.DataFrame(dict(zip(COLUMNS, columns, strict=True))).cast(pl.Int64)


def store_rows(rows: pl.DataFrame, progress: Progress, import_id: int | None = None) -> int:
    """Store those views that are new, in short transactions, and return their number."""
    added = done = 0
    for batch in taking_turns(map(_view_rows, rows.iter_slices(BATCH))):
        added += View.insert(batch, import_id)
        done += len(batch)
        progress("Storing views", done, len(rows))
    return added


def taking_turns(batches: Iterable[T]) -> Iterator[T]:
    """Waits between batches, as SQLite has no queue: a writer that comes straight back starves the rest."""
    resume = 0.0
    for batch in batches:
        if _is_sqlite():
            sleep(max(0, resume - monotonic()))
        began = monotonic()
        yield batch
        ended = monotonic()
        resume = ended + next(pause for waited, pause in PAUSES if ended - began < waited)


def count_new(rows: pl.DataFrame) -> int:
    if rows.is_empty():
        return 0
    times = rows["time"].to_numpy()
    stored = fetch(View.objects.filter(time__range=(times.min() - 1000, times.max() + 1000)), COLUMNS[:2])
    return len(rows.join(stored, on=COLUMNS[:2], how="anti"))


def fetch(views: QuerySet[View], columns: Sequence[str]) -> pl.DataFrame:
    values: Any = views.using(database()).values_list(*columns).iterator(BATCH)
    return pl.DataFrame(np.fromiter(values, [(name, np.int64) for name in columns]))


def earlier_twins(*columns: Ints) -> Ints:
    """For each row, how many earlier rows are equal to it."""
    order = np.lexsort(columns)
    differs = np.zeros(len(order), bool)
    for column in columns:
        differs[1:] |= np.diff(column[order]) != 0
    place = np.arange(len(order))
    twins = np.empty_like(place)
    twins[order] = place - np.maximum.accumulate(place * differs)
    return twins


def mixed(*columns: Ints) -> Ints:
    """A 63-bit hash of each row that, unlike those of Polars, is the same in every version."""
    keys = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        keys = (keys ^ column.astype(np.uint64)) * ODD_MULTIPLIER
        keys ^= keys >> np.uint64(32)
    return (keys >> np.uint64(1)).astype(np.int64)


def _view_rows(rows: pl.DataFrame) -> list[tuple[Any, ...]]:
    no, yes = (0, 1) if _is_sqlite() else (False, True)  # sqlite3 looks up an adapter for every bool
    return list(
        zip(*(rows[name].to_list() for name in COLUMNS), repeat(no), repeat(yes), repeat(0), repeat(""))
    )


def _is_sqlite() -> bool:
    return connections[database()].vendor == "sqlite"
