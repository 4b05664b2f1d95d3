"""Counts what came of each push on a day, to the moment at which it began and ended."""

from collections import defaultdict
from datetime import date

import numpy as np
from django.db import transaction
from django.utils import timezone

from recommender_app.engine.impressions import Table, impressions_of
from recommender_app.models import Page, Push, PushDay, database
from recommender_app.store.days import bounds


def count_pushes(day: date, views: Table) -> None:
    """`views` holds at least those of the day."""
    (opens, closes), now = bounds(day), timezone.now()
    pushes = list(Push.objects.using(database()))
    runs = [
        (push, run) for push in pushes for run in push.runs(now) if run.since < closes and run.until > opens
    ]
    if not runs:
        return
    boxes = np.sort(views["time"][views["shown"].astype(bool)])
    impressions = impressions_of(views)
    impressions = impressions[np.argsort(impressions["page"], kind="stable")]
    pages, earlier_ids, rows = impressions["page"].copy(), _earlier_ids(), []
    for push, run in runs:
        start, end = max(run.since, opens), min(run.until, closes)
        ids = [push.page_id, *earlier_ids[push.page_id]]
        own = np.concatenate([impressions[slice(*pages.searchsorted([one, one + 1]))] for one in ids])
        times = views["time"][own["view"]]
        own = own[(start <= times) & (times < end)]
        made = int(boxes.searchsorted(end) - boxes.searchsorted(start))
        figures = {"boxes": made, "shown": len(own), "clicks": int(own["clicked"].sum())}
        rows.append(PushDay(push=push, since=run.since, date=day, **figures))
    with transaction.atomic(database()):
        PushDay.objects.filter(date=day).delete()
        PushDay.objects.bulk_create(rows, ignore_conflicts=True)  # a screen may be counting the same day


def _earlier_ids() -> dict[int, list[int]]:
    """Of each pushed page that has moved."""
    aliases, ids = Page.objects.using(database()).filter(alias_of__push__isnull=False), defaultdict(list)
    for alias, page in aliases.values_list("pk", "alias_of"):
        ids[page].append(alias)
    return ids
