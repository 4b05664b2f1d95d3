"""What the overview shows, for any admin to draw with the templates in `recommender_app/overview`."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from django.core.checks import CheckMessage
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from recommender_app.models import State
from recommender_app.reports.health import Health
from recommender_app.reports.traffic import Traffic
from recommender_app.store.days import USUAL_PERIOD

PERIODS = (7, USUAL_PERIOD, 90, 365)
TOTALS = ("sessions", "views", "boxes", "clicks")


class Figure(NamedTuple):
    label: str
    visits: int
    before: int | None  # in the period before, if the site recorded visits then
    share: float | None = None
    share_of: str = ""

    @property
    def change(self) -> float | None:
        return self.visits / self.before - 1 if self.before else None


def period_from(text: str | None) -> int:
    return next((days for days in PERIODS if str(days) == text), USUAL_PERIOD)


class Overview:
    """The caller first has the roll-ups of twice as many days catch up, for the period before."""

    periods = PERIODS

    def __init__(self, days: int, mistakes: Sequence[CheckMessage] = ()) -> None:
        self.days = days
        self.health = Health(State.read(), mistakes)
        self.traffic = Traffic.latest(days)

    @cached_property
    def totals(self) -> dict[str, int]:
        return {name: self.traffic.total(name) for name in TOTALS}

    @cached_property
    def before(self) -> Traffic | None:
        before = self.traffic.before()
        return before if before.total("recorded_sessions") and before.is_complete else None

    def figures(self) -> list[Figure]:
        """Of the visits that the site recorded itself, since imported ones know of no box."""
        return [
            self._figure(_("Visits"), "recorded_sessions"),
            self._figure(_("Saw a box"), "sessions_with_box", "recorded_sessions", _("of the visits")),
            self._figure(
                _("Clicked a tip"), "sessions_with_click", "sessions_with_box", _("of those who saw a box")
            ),
        ]

    def imported(self) -> int:
        return self.traffic.total("imported")

    def set_aside(self) -> int:
        return self.traffic.total("set_aside")

    @cached_property
    def _imported_by_day(self) -> dict[date, int]:
        days = (day for day in self.traffic.days if day.imported)
        return {day.date: day.sessions - (day.recorded_sessions or 0) for day in days}

    def imported_visits(self) -> int:
        return sum(self._imported_by_day.values())

    def chart(self) -> list[dict[str, Any]]:
        imported = self._imported_by_day
        return [
            day | {"date": date_format(day["date"], "j M"), "imported": imported.get(day["date"], 0)}
            for day in self.traffic.daily()
        ]

    def _figure(self, label: str, name: str, whole: str = "", share_of: str = "") -> Figure:
        count, out_of = self.traffic.total(name), self.traffic.total(whole) if whole else 0
        before = self.before.total(name) if self.before else None
        return Figure(label, count, before, count / out_of if out_of else None, share_of)
