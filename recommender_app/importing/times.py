"""Reads the times in a CSV, as programs write them and as spreadsheets rewrite them."""

import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser

from recommender_app.words import words as _

EARLIEST, LATEST = (datetime(year, 1, 1, tzinfo=UTC) for year in (1990, 2100))
UNREADABLE = _("write it as 2026-03-14 15:30:00, with an offset such as +01:00 if you have one")
SPREADSHEET_EPOCH = datetime(1899, 12, 30)

NUMBER = re.compile(r"(\d{5}|\d{9,13})([.,]\d+)?")
DATE_AND_CLOCK = re.compile(
    r"(?P<date>.{6,40}?)"
    r"(?:(?:[T:]|,?\s+)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<half>[AP])\.?M\.?)?\s*(?:(?P<utc>Z|UTC|GMT)?(?P<offset>[+-]\d\d(?::?\d\d)?)?))?",
    re.IGNORECASE,
)


class Readings(NamedTuple):
    """Milliseconds since 1970 under either order of day and month; None where that order is impossible."""

    day_first: int | None
    month_first: int | None


def read_time(text: str, zone: tzinfo) -> Readings:
    """A time without an offset is in `zone`. Raises ValueError for what is no time."""
    if NUMBER.fullmatch(text):
        moment = _milliseconds(_from_number(float(text.replace(",", ".")), zone), zone)
        return Readings(moment, moment)
    try:
        exact = datetime.fromisoformat(text)
    except ValueError:
        return _read_spelled(text, zone)
    moment = _milliseconds(exact, zone)
    return Readings(moment, moment)


def _from_number(number: float, zone: tzinfo) -> datetime:
    if number < 100_000:
        return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    return datetime.fromtimestamp(number / 1000 if number > LATEST.timestamp() else number, zone)


def _read_spelled(text: str, zone: tzinfo) -> Readings:
    match = DATE_AND_CLOCK.fullmatch(text)
    if not match:
        raise ValueError(UNREADABLE)
    hour = int(match["hour"] or 0)
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].upper() == "P")
    second = (match["second"] or "00").replace(",", ".")
    clock = f"{hour:02}:{match['minute'] or '00'}:{second}{match['offset'] or ('Z' if match['utc'] else '')}"
    day_first, month_first = (
        _milliseconds(datetime.fromisoformat(f"{day}T{clock}"), zone) if day else None
        for day in _dates(match["date"])
    )
    return Readings(day_first, month_first)


@lru_cache(4096)
def _dates(text: str) -> tuple[date | None, date | None]:
    parts = re.findall(r"\d+|[^\W\d]+", text)
    try:
        # What the parser made of anything more, such as a clock with a named zone, would be dropped.
        if not 3 <= len(parts) <= 4 or sum(map(str.isdigit, parts)) + text.count(":") * 4 > 3:
            raise ValueError
        if re.fullmatch(r"\d\d-\d\d-\d\d", text):  # the year may come first or last
            raise ValueError
        if len(parts[0]) == 4 or not all(map(str.isdigit, parts)):
            plain = parser.parse(text, dayfirst=len(parts[0]) < 4, ignoretz=True).date()
            return plain, plain
        day_first, month_first = (parser.parse(text, dayfirst=first).date() for first in (True, False))
    except (ValueError, OverflowError):
        raise ValueError(UNREADABLE) from None
    # The parser swaps day and month by itself where it has to.
    leading = int(parts[0])
    dates = (
        day_first if day_first.day == leading else None,
        month_first if month_first.month == leading else None,
    )
    if dates == (None, None):
        raise ValueError(UNREADABLE)
    return dates


def _milliseconds(moment: datetime, zone: tzinfo) -> int:
    if not EARLIEST.year <= moment.year < LATEST.year:
        raise ValueError(_("not between 1990 and 2100"))
    return round((moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp() * 1000)
