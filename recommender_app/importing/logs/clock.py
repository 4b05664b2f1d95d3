"""Reads a log's times, whatever the locale."""

import polars as pl
from django.utils.timezone import get_default_timezone_name

from recommender_app.importing.times import EARLIEST
from recommender_app.models.views import latest_possible

# Those without an offset are W3C's and Caddy's, which are in UTC.
PATTERNS = (
    "%d/%b/%Y:%H:%M:%S %z",
    "%Y-%m-%dT%H:%M:%S%.f%#z",
    "%Y-%m-%d %H:%M:%S%.f",
    "%Y/%m/%d %H:%M:%S%.f",
    "%Y-%m-%d %H:%M:%S%.f %z",
)


def milliseconds(texts: pl.Series, own_pattern: str | None) -> pl.Series:
    """Null for what is no time. Under the site's own pattern, one without an offset is in TIME_ZONE."""
    if own_pattern:
        times = _spelled(texts, own_pattern, get_default_timezone_name())
    else:
        times = _counted(texts)
        for pattern in PATTERNS:
            if times.has_nulls():
                times = times.fill_null(_spelled(texts.set(times.is_not_null(), None), pattern, "UTC"))
    return pl.select(_if_possible(pl.lit(times))).to_series()


def _spelled(texts: pl.Series, pattern: str, zone: str) -> pl.Series:
    times = texts.str.to_datetime(pattern, time_unit="ms", strict=False, cache=False)
    if times.dtype == pl.Datetime("ms"):
        times = times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
    return times.dt.epoch("ms")


def _counted(texts: pl.Series) -> pl.Series:
    """From seconds, milliseconds, microseconds or nanoseconds since 1970."""
    number = pl.lit(texts.cast(pl.Float64, strict=False))
    scaled = (number * scale for scale in (1e3, 1, 1e-3, 1e-6))
    times = pl.coalesce(map(_if_possible, scaled))
    return pl.select((times + 0.01).cast(pl.Int64)).to_series()  # a whole second may have come out a hair low


def _if_possible(time: pl.Expr) -> pl.Expr:
    return pl.when(time.is_between(int(EARLIEST.timestamp() * 1000), latest_possible())).then(time)
