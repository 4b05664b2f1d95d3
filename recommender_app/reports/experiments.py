"""An experiment's report: Table 4 of Hollink et al., and its verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import ceil
from typing import Any, NamedTuple, Self

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from recommender_app.engine.evaluation.experiments import Sample, Test, Verdicts, t_test, verdicts, z_test
from recommender_app.models import Experiment
from recommender_app.models.comparisons import NO_BOX
from recommender_app.reports.traffic import Traffic, by_page, top
from recommender_app.store.days import day_of

SIGNIFICANT = 0.02  # the paper's level


class Measure(NamedTuple):
    label: Any
    key: str  # in engine.rollup.ArmSums
    form: str  # what is shown of it: "size", "total", "share" or "mean"
    test: str = ""  # "z" or "t"


TABLE_4 = [
    Measure(_("Sessions"), "length", "size"),
    Measure(_("Clicks on tips"), "clicks", "total", "t"),
    Measure(_("Sessions with a click on a tip"), "clicking", "total", "z"),
    Measure(_("Pages in such a session"), "clicking_length", "mean", "t"),
    Measure(_("Click on a tip is the last click"), "last", "share", "t"),
    Measure(_("Reading time of tips (s)"), "reading_tips", "mean", "t"),
    Measure(_("Reading time of other pages in those sessions (s)"), "reading_others", "mean", "t"),
    Measure(_("Opened page was a tip earlier"), "was_a_tip", "share"),
    Measure(_("Tip is a page already visited"), "already_visited", "share"),
]
TOP_PAGES = {
    10: _("Of the ten commonest tips: among the 10 most visited pages"),
    5: _("Of the ten commonest tips: among the 5 most visited pages"),
}
ALL_SESSIONS = [
    Measure(_("Sessions with a click on a tip"), "clicking", "share", "z"),
    Measure(_("Sessions that go on to a second page"), "going_on", "share", "z"),
    Measure(_("Pages in a session"), "length", "mean", "t"),
    Measure(_("Reading time of a page (s)"), "reading", "mean"),
]


class Cell(NamedTuple):
    value: float | None
    test: Test | None = None  # against the first arm

    @property
    def is_significant(self) -> bool:
        return self.test is not None and self.test.p < SIGNIFICANT


class Row(NamedTuple):
    label: Any
    form: str
    test: str
    cells: list[Cell]


@dataclass(frozen=True)
class Report:
    experiment: Experiment
    traffic: Traffic

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        return cls(experiment, Traffic.of_days(*days_of(experiment)))

    def samples(self, key: str) -> list[Sample]:
        def summed(arm: int) -> Sample:
            return Sample.of_all(day.arms.get(str(arm), {}).get(key, Sample()) for day in self.traffic.days)

        return list(map(summed, self.experiment.arm_numbers))

    @cached_property
    def verdicts(self) -> Verdicts:
        has_box = [arm != NO_BOX for arm in self.experiment.arms]
        return verdicts(self.samples("clicking"), self.samples("going_on"), has_box)

    def days_needed(self, growth: float | None) -> int | None:
        """Until there are `growth` times today's sessions."""
        days = (timezone.now() - self.experiment.started).total_seconds() / 86_400
        return ceil((growth - 1) * days) if growth and not self.experiment.ended else None

    def table_4(self) -> list[Row]:
        rows = self.traffic.rows
        visited = top(self.traffic.by_page["views"], 10)
        tips = [
            set(top(by_page(rows[rows["arm"] == arm])["shown"], 10)) for arm in self.experiment.arm_numbers
        ]
        return self._rows(TABLE_4) + [
            Row(label, "total", "", [Cell(len(own.intersection(visited[:count]))) for own in tips])
            for count, label in TOP_PAGES.items()
        ]

    def all_sessions(self) -> list[Row]:
        return self._rows(ALL_SESSIONS)

    def _rows(self, measures: Sequence[Measure]) -> list[Row]:
        return [Row(one.label, one.form, one.test, _cells(one, self.samples(one.key))) for one in measures]


def days_of(experiment: Experiment) -> tuple[date, date]:
    first, last = (experiment.started, experiment.ended or timezone.now())
    # A session belongs to the day on which it began, which may be the day before.
    return day_of(int(first.timestamp() - 86_400) * 1000), day_of(int(last.timestamp()) * 1000)


def _cells(measure: Measure, samples: list[Sample]) -> list[Cell]:
    test = {"z": z_test, "t": t_test}.get(measure.test)

    def value(sample: Sample) -> float | None:
        if measure.form in ("size", "total"):
            return float(getattr(sample, measure.form))
        return sample.mean if sample.size else None

    return [
        Cell(value(one), test(one, samples[0]) if test and arm else None) for arm, one in enumerate(samples)
    ]
