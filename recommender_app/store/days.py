"""Days in the site's time zone, their views, and whether their roll-ups are up to date."""

import time
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils.timezone import get_default_timezone

from recommender_app.engine.impressions import Table
from recommender_app.engine.model import SESSION_GAP
from recommender_app.models import Day, View, database
from recommender_app.models.views import DAY, latest_possible
from recommender_app.store.views import all_views, as_table

ONE_DAY = timedelta(1)
END_OF_TIME = 2**62
LINGERING = 2 * 3600 * 1000  # how long a session is followed past the end of its day
FRESH = 60 * 1000  # how long the roll-up of a day that still gets views is up to date
USUAL_PERIOD = 30  # days
MOST_STRAYS = 5  # imported views that lie far ahead of all others
SCREEN_VIEWS = 60_000  # the most views of one day that a request reads


def views_around(start: int, end: int) -> Table:
    """With the rest of their sessions."""
    return as_table(between(start - SESSION_GAP * 1000, end + LINGERING))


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


def stored_days() -> dict[date, Day]:
    return Day.objects.using(database()).only("counted", "views", "recorded_sessions").in_bulk()


def days_with_views(first: date, known: dict[date, Day], before: int = END_OF_TIME) -> Iterator[date]:
    newest = newest_view(before)
    while newest is not None and (day := day_of(newest)) >= first:
        yield day
        start = bounds(day)[0]
        newest = start - 1 if day - ONE_DAY in known else newest_view(start)


def is_final(day: Day) -> bool:
    return day.counted > bounds(day.date)[1] + LINGERING and day.recorded_sessions is not None


def is_pruned(day: Day, views: int) -> bool:
    """`views` is how many it has now. An import may have brought that above what was counted."""
    if views < day.views:
        return True
    had_own = Day.objects.using(database()).filter(Q(boxes__gt=0) | Q(recorded_sessions__gt=0), date=day.date)
    return had_own.exists() and not between(*bounds(day.date)).filter(imported=False).exists()


def is_fresh(day: Day) -> bool:
    return day.counted > time.time() * 1000 - FRESH


def is_counted_since(first: date) -> bool:
    stored = stored_days()
    return all(
        day in stored and (is_final(stored[day]) or is_fresh(stored[day]))
        for day in days_with_views(first, stored)
    )


def latest(days: int) -> tuple[date, date]:
    """The first and last of so many days, counting back from the newest view."""
    last = day_of(_newest_in_earnest() or int(time.time() * 1000))
    return last - timedelta(days - 1), last


def _newest_in_earnest() -> int | None:
    """Passes over views from the future, and a few imported ones that would have a period to themselves."""
    views = all_views().filter(time__lte=latest_possible()).order_by("-time")
    newest = list(views.values_list("time", "imported")[: 2 * MOST_STRAYS])
    if len(newest) < 2 * MOST_STRAYS:
        return newest[0][0] if newest else None
    limit = newest[MOST_STRAYS][0] + USUAL_PERIOD * DAY
    return next(moment for moment, imported in newest if moment <= limit or not imported)
