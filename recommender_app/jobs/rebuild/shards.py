"""Reads and counts the stored views, in shards of whole sessions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple, Self

import numpy as np
from django.db.models import QuerySet

from recommender_app.engine.arrays import Ints
from recommender_app.engine.data.counts import Counts, Period
from recommender_app.engine.data.exposure import Exposure
from recommender_app.engine.data.sessions import Sessions
from recommender_app.engine.impressions import STEP_ROW
from recommender_app.jobs.rebuild.holding_out import is_held_out, unseen_since
from recommender_app.models import View
from recommender_app.models.views import DAY, latest_possible
from recommender_app.progress import Progress
from recommender_app.store.views import (
    all_views,
    as_sessions,
    as_table,
    counted_views,
    time_at,
)

SESSION_IDS = 2**63
VIEWS_PER_SHARD = 500_000
RECENT_VIEWS = 600_000


class Plan(NamedTuple):
    """Fixed before the first shard is read, so that views which arrive meanwhile change nothing."""

    views: int
    shards: int
    oldest: int
    present: int  # the time of the newest view that does not lie far ahead of the rest
    newest: int
    recent_since: int
    unseen_since: int

    @classmethod
    def make(cls, until: int | None = None, holds_out: bool = False) -> "Plan":
        views = all_views().count()
        ordered = (
            all_views().filter(time__lte=latest_possible() if until is None else until).order_by("-time")
        )
        newest, recent_since = time_at(ordered, 0), time_at(ordered, RECENT_VIEWS)
        since = unseen_since(views, newest) if holds_out else newest
        return cls(views, views // VIEWS_PER_SHARD + 1, *_span(ordered, views), newest, recent_since, since)

    @property
    def period(self) -> Period:
        return Period(self.oldest, self.present)


def _span(newest_first: QuerySet[View], views: int) -> Period:
    """A hundredth of the views at either end may have a wrong date, and cannot stretch it."""
    strays = (views + 90) // 100
    oldest = time_at(newest_first.reverse(), strays)
    sure = time_at(newest_first, strays) or time_at(newest_first, 0)
    limit = sure + max((sure - oldest) // 10, DAY)
    return Period(oldest, time_at(newest_first.filter(time__lte=limit), 0))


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
    sessions, exposure = read_shard(plan, shard, index_by_id)
    recent = sessions.take(np.flatnonzero(sessions.start_times >= plan.recent_since))
    return Tally(Counts.of(sessions, exposure, plan.period), Sessions.newest_first([recent]))


def read_shard(plan: Plan, shard: int, index_by_id: Ints) -> tuple[Sessions, Exposure]:
    """The shard's sessions, and the tips that they showed."""
    first, last = SESSION_IDS * shard // plan.shards, SESSION_IDS * (shard + 1) // plan.shards - 1
    views = as_table(counted_views().filter(session__range=(first, last)), STEP_ROW)
    # In the query, this would tempt the database to the wrong index.
    views = views[(views["time"] <= plan.newest) & ~is_held_out(views, plan.unseen_since)]
    return as_sessions(views, index_by_id), Exposure.of(views, index_by_id)
