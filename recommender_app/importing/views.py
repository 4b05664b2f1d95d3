"""What every reader of views produces, and how that is stored."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from recommender_app.engine.arrays import Ints
from recommender_app.models import View
from recommender_app.reporting import Progress

BATCH = 10_000
ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class ImportReport:
    lines: int = 0
    kept: int = 0
    added: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def skip(self, reason: str, example: str, count: int = 1) -> None:
        self.skipped[reason] += count
        self.examples.setdefault(reason, example)


@dataclass(frozen=True)
class FoundViews:
    sessions: Ints
    times: Ints
    page_ids: Ints


def store(views: FoundViews, progress: Progress) -> int:
    """Store those views that are new, in short transactions, and return their number."""
    order = np.lexsort((views.times, views.sessions))
    sessions, times, page_ids = views.sessions[order], views.times[order], views.page_ids[order]
    # Views within one tick of a coarse clock keep their order by a millisecond each.
    keys = _keys(times, page_ids, _earlier_twins(sessions, times, page_ids))
    times = times + _earlier_twins(sessions, times)
    added = 0
    for start in range(0, len(order), BATCH):
        columns = (column[start : start + BATCH].tolist() for column in (sessions, keys, times, page_ids))
        added += View.insert([(*row, "", False, True, 0) for row in zip(*columns, strict=True)])
        progress("Storing views", min(start + BATCH, len(order)), len(order))
    return added


def _earlier_twins(*columns: Ints) -> Ints:
    """For each row, how many earlier rows are equal to it."""
    order = np.lexsort(columns)
    differs = np.zeros(len(order), bool)
    for column in columns:
        differs[1:] |= np.diff(column[order]) != 0
    place = np.arange(len(order))
    twins = np.empty_like(place)
    twins[order] = place - np.maximum.accumulate(place * differs)
    return twins


def _keys(*columns: Ints) -> Ints:
    keys = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        keys = (keys ^ column.astype(np.uint64)) * ODD_MULTIPLIER
        keys ^= keys >> np.uint64(32)
    return (keys >> np.uint64(1)).astype(np.int64)
