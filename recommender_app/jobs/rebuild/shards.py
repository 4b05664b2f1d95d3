"""Reads and counts the stored views, in shards of whole sessions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any, NamedTuple, Self

import numpy as np
from django.db.models import QuerySet

from recommender_app.engine.arrays import Ints
from recommender_app.engine.data.counts import Counts, Period
from recommender_app.engine.data.sessions import Sessions
from recommender_app.engine.impressions import STEP_ROW, shown_ids
from recommender_app.engine.model import NOWHERE
from recommender_app.progress import Progress
from recommender_app.store.views import all_views, as_sessions, as_table

SESSION_IDS = 2**63
VIEWS_PER_SHARD = 500_000
RECENT_VIEWS = 600_000


class Plan(NamedTuple):
    """Fixed before the first shard is read, so that views which arrive meanwhile change nothing."""

    views: int
    shards: int
    oldest: int
    newest: int
    recent_since: int

    @classmethod
    def make(cls, until: int | None = None) -> "Plan":
        times = all_views().order_by("-time").values_list("time", flat=True)
        views = times.count()
        times = times if until is None else times.filter(time__lte=until)
        # Past the oldest hundredth, so that a few views with a wrong date cannot stretch the span.
        oldest = _time_at(times.reverse(), views // 100)
        newest, recent_since = _time_at(times, 0), _time_at(times, RECENT_VIEWS)
        return cls(views, views // VIEWS_PER_SHARD + 1, oldest, newest, recent_since)

    @property
    def period(self) -> Period:
        return Period(self.oldest, self.newest)


def _time_at(times: "QuerySet[Any, int]", place: int) -> int:
    return next(iter(times[place : place + 1]), 0)


@dataclass(frozen=True)
class Tally:
    counts: Counts
    recent: Sessions  # newest first

    def __add__(self, other: Self) -> "Tally":
        return Tally(self.counts + other.counts, Sessions.newest_first([self.recent, other.recent]))


def sum_of_shards(
    plan: Plan,
    index_by_id: Ints,
    progress: Progress,
    counted: Callable[[int], Tally | None] = lambda shard: None,
) -> Tally:
    def part(shard: int) -> Tally:
        progress("Counting", shard, plan.shards)
        return counted(shard) or tally(plan, shard, index_by_id)

    return reduce(add, map(part, range(plan.shards)))


def tally(plan: Plan, shard: int, index_by_id: Ints) -> Tally:
    sessions, shown = read_shard(plan, shard, index_by_id)
    recent = sessions.take(np.flatnonzero(sessions.start_times >= plan.recent_since))
    return Tally(Counts.of(sessions, shown, plan.period), Sessions.newest_first([recent]))


def read_shard(plan: Plan, shard: int, index_by_id: Ints) -> tuple[Sessions, Ints]:
    """The shard's sessions, and how often they showed each page as a tip."""
    first, last = SESSION_IDS * shard // plan.shards, SESSION_IDS * (shard + 1) // plan.shards - 1
    views = as_table(all_views().filter(session__range=(first, last)), STEP_ROW)
    views = views[
        views["time"] <= plan.newest
    ]  # in the query, this would tempt the database to the wrong index
    shown = index_by_id.take(shown_ids(views), mode="clip")
    return as_sessions(views, index_by_id), np.bincount(
        shown[shown != NOWHERE], minlength=index_by_id.max() + 1
    )
