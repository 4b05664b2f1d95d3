"""Keeps the roll-ups by day up to date."""

import time
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from django.db.models import QuerySet
from django.utils.timezone import get_default_timezone

from recommender_app.engine.model import SESSION_GAP
from recommender_app.engine.rollup import Sums, sum_up
from recommender_app.models import Day, View, database
from recommender_app.progress import Progress, silent
from recommender_app.store.views import all_views, as_table

ONE_DAY = timedelta(1)
END_OF_TIME = 2**62
LINGERING = 2 * 3600 * 1000  # how long a session is followed past the end of its day
# What a screen of the admin does itself. The rest is for the job.
SCREEN_SECONDS = 0.2
SCREEN_VIEWS = 60_000
# A screen does not count so busy a day again so soon.
BUSY_VIEWS, FRESH = 5000, 60 * 1000


def count(progress: Progress = silent, before: int = END_OF_TIME) -> str:
    """Also notices views that were stored late."""
    stored, counted = _stored(), 0
    for done, day in enumerate(_days_with_views(date.min, {}, before)):
        progress("Counting days", done, None)
        views = between(*bounds(day)).count()
        if day not in stored or not _is_final(stored[day]) or views > stored[day].views:
            counted += _recount(day, views, stored.get(day))
    return f"Days whose views were counted: {counted:,}."


def catch_up(first: date) -> bool:
    """Counts what can be counted at once, newest first. Returns whether that was all."""
    deadline, stored, is_complete = time.monotonic() + SCREEN_SECONDS, _stored(), True
    for day in _days_with_views(first, stored):
        if day in stored and (_is_final(stored[day]) or _is_busy_and_fresh(stored[day])):
            continue
        if time.monotonic() > deadline:
            return False
        if between(*bounds(day))[SCREEN_VIEWS:].exists():
            is_complete = False
        else:
            _recount(day, between(*bounds(day)).count(), stored.get(day))
    return is_complete


def count_again(oldest: int, newest: int) -> None:
    """For when views between these times were added."""
    Day.objects.filter(date__range=(day_of(oldest) - ONE_DAY, day_of(newest) + ONE_DAY)).update(counted=0)


def sums_between(start: int, end: int) -> Sums:
    return sum_up(as_table(between(start - SESSION_GAP * 1000, end + LINGERING)), start, end)


def between(start: int, end: int) -> QuerySet[View]:
    return all_views().filter(time__gte=start, time__lt=end)


def day_of(milliseconds: int) -> date:
    return datetime.fromtimestamp(milliseconds // 1000, get_default_timezone()).date()


def bounds(day: date) -> tuple[int, int]:
    start, end = (
        datetime(one.year, one.month, one.day, tzinfo=get_default_timezone()) for one in (day, day + ONE_DAY)
    )
    return int(start.timestamp() * 1000), int(end.timestamp() * 1000)


def newest_view(before: int = END_OF_TIME) -> int | None:
    return all_views().filter(time__lt=before).order_by("-time").values_list("time", flat=True).first()


def _stored() -> dict[date, Day]:
    return Day.objects.using(database()).only("counted", "views").in_bulk()


def _days_with_views(first: date, known: dict[date, Day], before: int = END_OF_TIME) -> Iterator[date]:
    newest = newest_view(before)
    while newest is not None and (day := day_of(newest)) >= first:
        yield day
        start = bounds(day)[0]
        newest = start - 1 if day - ONE_DAY in known else newest_view(start)


def _is_final(day: Day) -> bool:
    return day.counted > bounds(day.date)[1] + LINGERING


def _is_busy_and_fresh(day: Day) -> bool:
    return day.views >= BUSY_VIEWS and day.counted > time.time() * 1000 - FRESH


def _recount(day: date, views: int, stored: Day | None) -> bool:
    now = int(time.time() * 1000)
    if stored and views < stored.views:  # pruned since, so the old figures are the better ones
        Day.objects.filter(date=day).update(counted=now)
        return False
    sums = sums_between(*bounds(day))
    Day.objects.update_or_create(
        date=day, defaults=sums._asdict() | {"pages": sums.pages.tobytes(), "counted": now}
    )
    return True
