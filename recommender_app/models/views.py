import time
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from django.db import connections, models, transaction
from django.db.models.constants import OnConflict

from recommender_app.models.pages import Page
from recommender_app.models.state import database

ROWS_PER_STATEMENT = 100
NO_PAGE = 0  # the page of a view that showed tips at an address that is no page
DAY = 86_400_000  # in a view's time


def latest_possible() -> int:
    """A view after this time has a wrong date, even allowing for a wrong time zone."""
    return int(time.time() * 1000) + DAY


class ViewRow(NamedTuple):
    session: int
    key: int
    time: int
    page_id: int
    clicked: bool = False
    imported: bool = False
    arm: int = 0
    shown: str = ""
    boxes: str = ""
    unseen: int = 0
    exploring: int = 0
    clicks: int = 0


class View(models.Model):
    pk = models.CompositePrimaryKey("session", "key")
    # Spread evenly over 63 bits, so that a range of them is a fair shard of whole sessions.
    session = models.BigIntegerField()
    # The same for every report or import of one view.
    key = models.BigIntegerField()
    time = models.BigIntegerField(db_index=True)  # milliseconds since 1970
    # Without a constraint, so that one stray view cannot hold up its whole batch.
    page = models.ForeignKey(Page, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    clicked = models.BooleanField(default=False)  # whether a tip led here
    imported = models.BooleanField(default=False)
    import_id = models.IntegerField(null=True)  # the `PastImport` that added it
    arm = models.IntegerField(db_default=0)  # one of Experiment.arm_numbers
    # Its impressions. A table of their own would have several rows for each view, and cost as many writes.
    shown = models.CharField(max_length=660, blank=True)  # the tips' page ids, with commas between them
    boxes = models.CharField(max_length=2000, blank=True, db_default="")  # their number by name, if named
    unseen = models.BigIntegerField(db_default=0)  # this and the next two have a bit for each tip
    exploring = models.BigIntegerField(db_default=0)
    clicks = models.BigIntegerField(db_default=0)
    set_aside = models.BooleanField(db_default=False)  # left out of learning and experiments

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"page {self.page_id} at {self.time}"

    @classmethod
    def insert(cls, rows: Sequence[Sequence[Any]], import_id: int | None = None) -> int:
        """Store those ViewRows that are new, and return their number. Ten times as fast as bulk_create.

        All rows may stop after `shown`.
        """
        connection, conflict = connections[database()], OnConflict.IGNORE
        ops: Any = connection.ops
        columns = list(ViewRow._fields[: len(rows[0]) if rows else 0])
        slots = ["%s"] * len(columns)
        if import_id:  # as a literal, which costs nothing for each row
            columns, slots = [*columns, "import_id"], [*slots, f"{import_id:d}"]
        # SQLite runs in this process, where one statement for many rows halves the time.
        group = ROWS_PER_STATEMENT if connection.vendor == "sqlite" else 1
        grouped = len(rows) - len(rows) % group if group > 1 else 0

        def sql(size: int) -> str:
            values = f"({', '.join(slots)})"
            return (
                f"{ops.insert_statement(conflict)} {ops.quote_name(cls._meta.db_table)} "
                f"({', '.join(map(ops.quote_name, columns))}) VALUES {', '.join([values] * size)} "
                f"{ops.on_conflict_suffix_sql([], conflict, [], [])}"
            )

        groups = [list(chain(*rows[start : start + group])) for start in range(0, grouped, group)]
        added = 0
        with transaction.atomic(connection.alias), connection.cursor() as cursor:
            for size, parameters in ((group, groups), (1, rows[grouped:])):
                if parameters:
                    cursor.executemany(sql(size), parameters)
                    added += cursor.rowcount
        return added

    @classmethod
    def keep_earliest(cls, rows: Sequence[ViewRow]) -> None:
        """Give stored views the time, click and arm of these reports of them, where these are earlier."""
        # Without the + 0, PostgreSQL takes the index on time and scans all newer views.
        cls._update(
            "time = %s, clicked = %s, arm = %s",
            "time + 0 > %s AND",
            [(row.time, row.clicked, row.arm, row.time, row.session, row.key) for row in rows],
        )

    @classmethod
    def correct(cls, rows: Sequence[ViewRow]) -> None:
        """Give stored views these tips. What was seen or clicked of the same tips stays so."""
        cls._update(
            # MySQL assigns from left to right, so `shown` comes last.
            "unseen = CASE WHEN shown = %s THEN unseen & %s ELSE %s END, "
            "clicks = CASE WHEN shown = %s THEN clicks | %s ELSE %s END, "
            "exploring = %s, boxes = %s, shown = %s",
            "",
            [
                (
                    *(row.shown, row.unseen, row.unseen),
                    *(row.shown, row.clicks, row.clicks),
                    *(row.exploring, row.boxes, row.shown, row.session, row.key),
                )
                for row in rows
            ],
        )

    @classmethod
    def put_aside(cls, rows: Sequence[ViewRow]) -> None:
        cls._update("set_aside = %s", "", [(True, row.session, row.key) for row in rows])

    @classmethod
    def _update(cls, changes: str, condition: str, parameters: Sequence[Sequence[Any]]) -> None:
        connection = connections[database()]
        table, key = map(connection.ops.quote_name, (cls._meta.db_table, "key"))
        sql = f"UPDATE {table} SET {changes} WHERE {condition} session = %s AND {key} = %s"
        with transaction.atomic(connection.alias), connection.cursor() as cursor:
            cursor.executemany(sql, parameters)
