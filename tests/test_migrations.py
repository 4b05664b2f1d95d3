"""What a site has stored is still there after `migrate`.

When a release adds a table or a column, add its last migration to STORED, with a row for every table.
When a migration rightly renames or converts something, say how in `as_it_is_today`.
"""

from datetime import UTC, date, datetime
from struct import pack
from uuid import UUID

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from recommender_app.engine.impressions import impressions_of
from recommender_app.models import Block, Push
from recommender_app.reports.pushes import result_of
from recommender_app.store.views import all_views, as_table

APP = "recommender_app"
EARLY, LATE = datetime(2026, 3, 1, 12, 30, tzinfo=UTC), datetime(2026, 4, 2, 8, 15, 1, 250, tzinfo=UTC)
BYTES = bytes(range(256))
TEXT = "Crème brûlée 🍮"
BIG = 2**62 + 1

# ruff: noqa: C408  (keywords keep the rows short)
# fmt: off
PAGE = dict(
    site="www.example.org", status="public", withdrawn=True, imported=True, title=TEXT, text=TEXT * 100,
    language="nl", section="recepten", links=BYTES, menu_links=BYTES[:16], etag='"1"',
    last_modified="Sun, 01 Mar 2026 12:30:00 GMT", version=4,
)
# Tables in an order that their foreign keys allow. Values differ from the defaults, so a reset shows.
STORED = {
    "0001_initial": {
        "Page": [
            PAGE | dict(id=1, key=-BIG, path="/crème/", alias_of_id=None),
            PAGE | dict(id=2, key=BIG, path="/old/", alias_of_id=1, status="redirect"),
        ],
        "View": [
            dict(session=-BIG, key=BIG, time=1772368200000, page_id=1, shown="2,1", clicked=True,
                 imported=True, arm=9),
        ],
        "Day": [
            dict(date=date(2026, 3, 1), counted=1772468200000, views=8, sessions=3, boxes=7, clicks=2,
                 pages=BYTES[:240], arms={"9": {"length": [3, 8, 26]}}),
        ],
        "Block": [dict(id=1, pattern="/leden/*")],
        "Pin": [dict(id=1, starts=EARLY, ends=LATE, pattern="/recepten/*", page_id=1)],
        "Push": [dict(id=1, starts=EARLY, ends=LATE, strength=2.5, changed=EARLY, forecast=0.25, page_id=1)],
        "Related": [dict(id=1, page_id=1, target_id=2)],
        "Experiment": [dict(id=1, name=TEXT, arms=["blend", "none"], started=EARLY, ended=LATE)],
        "Evaluation": [dict(id=1, created=EARLY, result={"sessions": 12})],
        "Fault": [dict(id=1, activity="storing views", message=TEXT, count=3, last_seen=LATE)],
        "Job": [
            dict(id=1, kind="import", options={"dry_run": True}, status="running", created=EARLY,
                 finished=LATE, summary=TEXT, stage="Reading", done=5, total=9, task_id="task",
                 lock="import", runner="token 1 host", heartbeat=1772368200.5, deaths=1),
        ],
        "Blob": [
            dict(id=1, name="", digest="a" * 64, job_id=None),
            dict(id=2, name="1-access.log", digest="b" * 64, job_id=1),
        ],
        "Chunk": [dict(id=1, blob_id=1, data=BYTES), dict(id=2, blob_id=2, data=BYTES[::-1])],
        "Build": [
            dict(id=1, created=EARLY, version=4, pages=2, views=8, last_page=2, missing_links=[[1, 2, 3]],
                 objection="it has fewer hits", blob_id=1),
        ],
        "State": [
            dict(id=1, version=5, stamp=UUID(int=7), last_settled_page=2, audience="preview",
                 strategy="popular", wants_map=True, last_look=1772368200.5, experiment_id=1, live_id=1),
        ],
    },
}
# fmt: on


def as_it_is_today(table, row):
    """The model that holds an old row now, and the values that it must have."""
    return apps.get_model(APP, table), row


def store(model, row):
    assert row.keys() == {field.attname for field in model._meta.concrete_fields}
    model(**row).save_base(raw=True)  # as `loaddata` does, so that no date is replaced by today's


@pytest.fixture
def empty_database(transactional_db):
    call_command("migrate", APP, "zero", verbosity=0)
    yield
    call_command("migrate", APP, verbosity=0)


@pytest.mark.parametrize("migration", STORED)
def test_every_row_survives_migrating(empty_database, migration):
    old = MigrationExecutor(connection).migrate([(APP, migration)]).apps.get_app_config(APP)
    assert STORED[migration].keys() == {model.__name__ for model in old.get_models() if not model._meta.proxy}
    for table, rows in STORED[migration].items():
        for row in rows:
            store(old.get_model(table), row)

    call_command("migrate", APP, verbosity=0)

    for table, rows in STORED[migration].items():
        for row in rows:
            model, expected = as_it_is_today(table, row)
            assert expected in list(model.objects.values(*expected)), table


def test_tips_and_clicks_of_the_first_release_are_impressions(empty_database):
    old = MigrationExecutor(connection).migrate([(APP, "0001_initial")]).apps.get_model(APP, "View")
    for time, (page, shown, clicked) in enumerate([(1, "2,3", False), (3, "4", True), (4, "", False)]):
        old.objects.create(session=1, key=time, time=time, page_id=page, shown=shown, clicked=clicked)

    call_command("migrate", APP, verbosity=0)

    impressions = impressions_of(as_table(all_views().order_by("time")))
    assert impressions[["page", "position", "seen", "clicked"]].tolist() == [
        (2, 0, True, False),
        (3, 1, True, True),
        (4, 0, True, False),
    ]


def test_pushes_keep_their_results_and_double_blocks_go(empty_database):
    old = MigrationExecutor(connection).migrate([(APP, "0001_initial")]).apps.get_app_config(APP)
    page = old.get_model("Page").objects.create(id=2, key=1, path="/a/")
    old.get_model("Push").objects.create(page=page, changed=EARLY, ends=LATE)
    for step, (viewed, shown) in enumerate([(1, "2"), (1, "3,2"), (2, "12"), (1, "")]):
        moment = int(EARLY.timestamp() * 1000) + step - 1
        view = dict(session=1, key=step, time=moment, page_id=viewed, shown=shown, clicked=viewed == 2)
        old.get_model("View").objects.create(**view)
    for day in (1, 2):
        sums = dict(views=90, sessions=9, boxes=80, clicks=9, pages=pack("<5i", 0, 2, 7, 30, 4), arms={})
        old.get_model("Day").objects.create(date=date(2026, 3, day), counted=BIG, **sums)
        old.get_model("Block").objects.create(pattern="/leden/*")

    call_command("migrate", APP, verbosity=0)

    assert result_of(Push.objects.get())[:3] == (2 + 80, 1 + 30, 1 + 4)
    assert Block.objects.count() == 1
