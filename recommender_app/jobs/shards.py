"""Reads and counts the stored views, in shards of whole sessions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple, Self

import numpy as np
from django.db import connections

from recommender_app.engine.arrays import Ints
from recommender_app.engine.building.counts import Counts, Period
from recommender_app.engine.building.sessions import Sessions
from recommender_app.engine.model import NOWHERE
from recommender_app.models import View, database
from recommender_app.reporting import Progress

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
        times = View.objects.using(database()).order_by("-time").values_list("time", flat=True)
        views = times.count()
        times = times if until is None else times.filter(time__lte=until)
        recent_since = next(iter(times[RECENT_VIEWS : RECENT_VIEWS + 1]), 0)
        return cls(views, views // VIEWS_PER_SHARD + 1, times.last() or 0, times.first() or 0, recent_since)

    @property
    def period(self) -> Period:
        return Period(self.oldest, self.newest)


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
    views = View.objects.filter(session__range=(first, last), page__lt=len(index_by_id))
    query = views.values_list("session", "time", "page", "clicked", "shown").query
    with connections[database()].cursor() as cursor:
        cursor.execute(*query.get_compiler(database()).as_sql())
        rows = np.fromiter(cursor, "i8,i8,i4,?,O")
    rows = rows[rows["f1"] <= plan.newest]  # in the query, this would tempt the database to the wrong index
    listed = np.fromstring(",".join(filter(None, rows["f4"])), np.int64, sep=",")
    shown = index_by_id[listed[listed < len(index_by_id)]]
    sessions = Sessions.cut(rows["f0"], rows["f1"], index_by_id[rows["f2"]], rows["f3"])
    return sessions, np.bincount(shown[shown != NOWHERE], minlength=index_by_id.max() + 1)
