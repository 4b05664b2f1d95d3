import sqlite3
from contextlib import closing

import pytest
from django.apps import apps
from django.db import connections, transaction


@pytest.fixture
def own_file(tmp_path, monkeypatch, settings, django_db_blocker):
    given = {"ENGINE": "django.db.backends.sqlite3", "NAME": tmp_path / "tips.sqlite3", "OPTIONS": {}}
    monkeypatch.setitem(connections.settings, "tips", connections.settings["default"] | given)
    settings.RECOMMENDER = {"DATABASE": "tips"}
    with django_db_blocker.unblock():
        yield given["NAME"]
        connections["tips"].close()
    del connections["tips"]


def test_no_writer_gets_between_our_reading_and_writing_on_sqlite(own_file):
    apps.get_app_config("recommender_app").ready()
    other = sqlite3.connect(own_file, timeout=0)
    with closing(other), transaction.atomic("tips"), pytest.raises(sqlite3.OperationalError, match="locked"):
        other.execute("BEGIN IMMEDIATE")
