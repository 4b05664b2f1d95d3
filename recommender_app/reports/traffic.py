"""Figures for a stretch of time, from the roll-ups as they are. The caller has those catch up first."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any, Self

import numpy as np

from recommender_app.engine.arrays import Ints
from recommender_app.engine.impressions import Table
from recommender_app.engine.rollup import PAGE_ROW
from recommender_app.models import Day, Page, Refusal, database
from recommender_app.models.days import VISITS
from recommender_app.store import days as calendar

FIGURES = ("views", "shown", "clicks")
TOP_TIPS = 10


@dataclass(frozen=True)
class Traffic:
    first: date
    last: date
    days: list[Day]  # those with views

    @classmethod
    def of_days(cls, first: date, last: date) -> Self:
        days = Day.objects.using(database()).filter(date__range=(first, last)).order_by("date")
        return cls(first, last, list(days))

    @classmethod
    def latest(cls, days: int = calendar.USUAL_PERIOD) -> Self:
        """Counts back from the newest view."""
        return cls.of_days(*calendar.latest(days))

    def before(self) -> "Traffic":
        """The period of the same length that ends where this one begins, with only its figures on visits."""
        last = self.first - calendar.ONE_DAY
        first = last - (self.last - self.first)
        days = Day.objects.using(database()).filter(date__range=(first, last)).only(*VISITS)
        return Traffic(first, last, list(days))

    @cached_property
    def is_complete(self) -> bool:
        """False if some views are not in the roll-ups yet."""
        return calendar.is_counted_since(self.first)

    def total(self, name: str) -> int:
        return sum(getattr(day, name) or 0 for day in self.days)

    def refused(self) -> int:
        """The views that were not stored."""
        days = Refusal.objects.using(database()).filter(date__range=(self.first, self.last))
        return sum(days.values_list("views", flat=True))

    def daily(self) -> list[dict[str, Any]]:
        days = {day.date: day for day in self.days}
        dates = [self.first + timedelta(number) for number in range((self.last - self.first).days + 1)]
        names = ("views", "sessions", "boxes", "clicks")
        return [{"date": one} | {name: getattr(days.get(one), name, 0) for name in names} for one in dates]

    def by_box(self) -> list[dict[str, Any]]:
        """Each box's name, which may be empty, with its `engine.rollup.BoxSums`."""
        sums: dict[str, Counter[str]] = defaultdict(Counter)
        for day in self.days:
            for name, figures in day.by_box.items():
                sums[name].update(figures)
        return [{"name": name, **sums[name]} for name in sorted(sums)]

    @cached_property
    def rows(self) -> Table:
        return np.frombuffer(b"".join(day.pages for day in self.days), PAGE_ROW)

    @cached_property
    def by_page(self) -> dict[str, Ints]:
        return by_page(self.rows)

    def of_page(self, page_id: int) -> list[int]:
        return [int(self.by_page[name][page_id : page_id + 1].sum()) for name in FIGURES]

    def top_tips(self) -> list[dict[str, Any]]:
        """The most clicked, and then the most shown."""
        clicks, shown = self.by_page["clicks"], self.by_page["shown"]
        ids = top(clicks * (shown.max(initial=0) + 1) + shown, TOP_TIPS)
        pages = Page.objects.using(database()).only("site", "title", "path").in_bulk(ids)
        return [
            {"page": pages[one], "shown": shown[one], "clicks": clicks[one]} for one in ids if one in pages
        ]


def by_page(rows: Table) -> dict[str, Ints]:
    """Each figure by page id. A page that moved keeps what it had."""
    aliases = Page.objects.using(database()).filter(alias_of__gt=0).values_list("pk", "alias_of")
    old, new = np.array(list(aliases), np.int64).reshape(-1, 2).T
    ids = np.arange(max(rows["page"].max(initial=0), old.max(initial=0)) + 1)
    ids[old] = new
    pages = ids[rows["page"]]
    return {name: np.bincount(pages, rows[name]).astype(np.int64) for name in FIGURES}


def top(figures: Ints, count: int) -> list[int]:
    """The ids with the highest figures above zero."""
    return [page for page in np.argsort(-figures, kind="stable")[:count].tolist() if figures[page]]
