from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from django.db import connections, models, transaction
from django.db.models.constants import OnConflict

from recommender_app.models.pages import Page
from recommender_app.models.state import database

ROWS_PER_STATEMENT = 100


class ViewRow(NamedTuple):
    session: int
    key: int
    time: int
    page_id: int
    shown: str = ""
    clicked: bool = False
    imported: bool = False
    arm: int = 0


class View(models.Model):
    pk = models.CompositePrimaryKey("session", "key")
    # Spread evenly over 63 bits, so that a range of them is a fair shard of whole sessions.
    session = models.BigIntegerField()
    # The same for every report or import of one view.
    key = models.BigIntegerField()
    time = models.BigIntegerField(db_index=True)  # milliseconds since 1970
    # Without a constraint, so that one stray view cannot hold up its whole batch.
    page = models.ForeignKey(Page, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    shown = models.CharField(max_length=120, blank=True)  # page ids, with commas between them
    clicked = models.BooleanField(default=False)  # whether a tip led here
    imported = models.BooleanField(default=False)
    arm = models.IntegerField(db_default=0)  # one of Experiment.arm_numbers

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"page {self.page_id} at {self.time}"

    @classmethod
    def insert(cls, rows: Sequence[Sequence[Any]], correct_shown: bool = False) -> int:
        """Store those ViewRows that are new, and return their number. Ten times as fast as bulk_create."""
        connection = connections[database()]
        ops: Any = connection.ops
        conflict = OnConflict.UPDATE if correct_shown else OnConflict.IGNORE
        # SQLite runs in this process, where one statement for many rows halves the time.
        group = ROWS_PER_STATEMENT if connection.vendor == "sqlite" else 1
        grouped = len(rows) - len(rows) % group if group > 1 else 0

        def sql(size: int) -> str:
            values = f"({', '.join(['%s'] * len(ViewRow._fields))})"
            return (
                f"{ops.insert_statement(conflict)} {ops.quote_name(cls._meta.db_table)} "
                f"({', '.join(map(ops.quote_name, ViewRow._fields))}) VALUES {', '.join([values] * size)} "
                f"{ops.on_conflict_suffix_sql([], conflict, ['shown'], ['session', 'key'])}"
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
        connection = connections[database()]
        table, key = map(connection.ops.quote_name, (cls._meta.db_table, "key"))
        with transaction.atomic(connection.alias), connection.cursor() as cursor:
            cursor.executemany(
                f"UPDATE {table} SET time = %s, clicked = %s, arm = %s "
                # Without the + 0, PostgreSQL takes the index on time and scans all newer views.
                f"WHERE session = %s AND {key} = %s AND time + 0 > %s",
                [(row.time, row.clicked, row.arm, row.session, row.key, row.time) for row in rows],
            )
