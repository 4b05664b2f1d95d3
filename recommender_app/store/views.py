"""Stored views as arrays."""

import numpy as np
from django.db import connections
from django.db.models import QuerySet

from recommender_app.engine.arrays import Ints
from recommender_app.engine.data.sessions import Sessions
from recommender_app.engine.impressions import VIEW_ROW, Table, match_clicks
from recommender_app.models import View, database


def all_views() -> QuerySet[View]:
    return View.objects.using(database())


def counted_views() -> QuerySet[View]:
    """Those to learn from."""
    return all_views().filter(set_aside=False)


def time_at(views: QuerySet[View], place: int) -> int:
    """0 if there are too few views."""
    return next(iter(views.values_list("time", flat=True)[place : place + 1]), 0)


def as_table(views: QuerySet[View], row: np.dtype[np.void] = VIEW_ROW) -> Table:
    query = views.values_list(*row.names or ()).query
    with connections[database()].cursor() as cursor:
        cursor.execute(*query.get_compiler(database()).as_sql())
        table = np.fromiter(cursor, row)
    match_clicks(table)
    return table


def as_sessions(views: Table, index_by_id: Ints) -> Sessions:
    return Sessions.cut(
        views["session"], views["time"], index_by_id.take(views["page"], mode="clip"), views["clicked"]
    )
