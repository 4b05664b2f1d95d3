"""The periods in which the middleware recorded views itself, so that a log has nothing to add."""

import numpy as np
import polars as pl
from django.db.models import F

from recommender_app.engine.arrays import Bools, Ints
from recommender_app.importing.views import fetch
from recommender_app.models import Page, View, database

MINUTE = 60_000
LONG_GAP = 6 * 60 * MINUTE
MARGIN = 5 * MINUTE  # the script reports a view some time after the server logged it


def are_recorded(views: pl.DataFrame) -> pl.Series:
    times, recorded = views["time"].to_numpy(), np.zeros(len(views), bool)
    if len(times):
        live = View.objects.filter(
            imported=False, time__range=(times.min() - LONG_GAP, times.max() + LONG_GAP)
        )
        pages = Page.objects.using(database())
        for site in pages.values_list("site", flat=True).distinct():
            on_site = live.filter(page__site=site).annotate(minute=F("time") - F("time") % MINUTE)
            minutes = fetch(on_site.distinct(), ["minute"])["minute"].sort().to_numpy()
            if len(minutes):
                ids = list(pages.filter(site=site).values_list("pk", flat=True))
                recorded |= _within_periods(times, minutes) & views["page"].is_in(ids).to_numpy()
    return pl.Series(recorded)


def _within_periods(times: Ints, minutes: Ints) -> Bools:
    gaps = np.diff(minutes) > LONG_GAP
    starts, ends = minutes[np.append(True, gaps)] - MARGIN, minutes[np.append(gaps, True)] + MINUTE + MARGIN
    return np.searchsorted(starts, times, "right") > np.searchsorted(ends, times, "right")
