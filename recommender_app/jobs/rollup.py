"""Keeps the roll-ups by day up to date."""

import time
from datetime import date

from recommender_app.engine.rollup import sum_up
from recommender_app.jobs.push_days import count_pushes
from recommender_app.models import Day
from recommender_app.progress import Progress, silent
from recommender_app.store import days
from recommender_app.words import words as _

SCREEN_SECONDS = 0.2  # how long a screen counts. The rest is for the job.
BUSY_VIEWS = 5000  # a screen does not count so busy a day again while it is fresh


def count(progress: Progress = silent, before: int = days.END_OF_TIME) -> str:
    """Also notices views that were stored late."""
    stored, counted = days.stored_days(), 0
    for done, day in enumerate(days.days_with_views(date.min, stored, before)):
        progress("Counting days", done, None)
        views = days.between(*days.bounds(day)).count()
        if day not in stored or not days.is_final(stored[day]) or views > stored[day].views:
            counted += _recount(day, views, stored.get(day))
    return _("Days whose views were counted: %(days)s.", days=counted)


def catch_up(first: date) -> None:
    """Counts what a request has time for, newest first. Call it before reading a report."""
    deadline, stored = time.monotonic() + SCREEN_SECONDS, days.stored_days()
    for day in days.days_with_views(first, stored):
        if day in stored and (days.is_final(stored[day]) or _is_busy_and_fresh(stored[day])):
            continue
        if time.monotonic() > deadline:
            return
        views = days.between(*days.bounds(day))
        if not views[days.SCREEN_VIEWS :].exists():
            _recount(day, views.count(), stored.get(day))


def catch_up_latest(length: int = days.USUAL_PERIOD) -> None:
    catch_up(days.latest(length)[0])


def count_again(oldest: int, newest: int) -> None:
    """For when views between these times were added."""
    Day.objects.filter(
        date__range=(days.day_of(oldest) - days.ONE_DAY, days.day_of(newest) + days.ONE_DAY)
    ).update(counted=0)


def _is_busy_and_fresh(day: Day) -> bool:
    return day.views >= BUSY_VIEWS and days.is_fresh(day)


def _recount(day: date, views: int, stored: Day | None) -> bool:
    now = int(time.time() * 1000)
    if stored and days.is_pruned(stored, views):  # so the old figures are the better ones
        Day.objects.filter(date=day).update(counted=now, recorded_sessions=stored.recorded_sessions or 0)
        return False
    table = days.views_around(*days.bounds(day))
    count_pushes(day, table)
    sums = sum_up(table, *days.bounds(day))
    Day.objects.update_or_create(
        date=day, defaults=sums._asdict() | {"pages": sums.pages.tobytes(), "counted": now}
    )
    return True
