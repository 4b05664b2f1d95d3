"""Stored views as arrays."""

import numpy as np
from django.db import connections
from django.db.models import QuerySet

from recommender_app.engine.arrays import Ints
from recommender_app.engine.data.sessions import Sessions
from recommender_app.engine.rollup import VIEW_ROW, Table
from recommender_app.models import View, database


def all_views() -> QuerySet[View]:
    return View.objects.using(database())


def as_table(views: QuerySet[View]) -> Table:
    query = views.values_list(*VIEW_ROW.names or ()).query
    with connections[database()].cursor() as cursor:
        cursor.execute(*query.get_compiler(database()).as_sql())
        return np.fromiter(cursor, VIEW_ROW)


def as_sessions(views: Table, index_by_id: Ints) -> Sessions:
    return Sessions.cut(
        views["session"], views["time"], index_by_id.take(views["page"], mode="clip"), views["clicked"]
    )
