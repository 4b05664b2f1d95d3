from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from recommender_app import recommend
from recommender_app.jobs import prune
from recommender_app.jobs.rebuild import shards
from recommender_app.models import Blob, Build, State, View, blobs
from recommender_app.store import builds
from tests.helpers import RANKED_SESSIONS, run, write_sessions
from tests.host.urls import PAGES


@pytest.fixture
def learned(learn):
    learn(PAGES, RANKED_SESSIONS)


def test_rebuild_that_dies_leaves_the_live_model(learned, monkeypatch):
    live, tips = State.read().live, recommend(["/a/"])

    def dying(model):
        yield b"half a model"
        raise MemoryError

    monkeypatch.setattr(builds, "pack", dying)
    with pytest.raises(MemoryError):
        run("recommender_rebuild")
    assert State.read().live == live
    assert recommend(["/a/"]) == tips
    monkeypatch.undo()
    run("recommender_rebuild")
    assert Blob.objects.count() == Build.objects.count() == 2


def test_shards_and_chunks_give_the_same_model(learned, monkeypatch):
    whole = State.read().live
    monkeypatch.setattr(shards, "VIEWS_PER_SHARD", 7)
    monkeypatch.setattr(blobs, "CHUNK_BYTES", 1000)
    run("recommender_rebuild")
    assert State.read().live != whole
    assert State.read().live.blob.digest == whole.blob.digest
    assert recommend(["/a/"])


def test_only_the_last_models_are_kept(learned):
    for _ in range(4):
        run("recommender_rebuild")
    assert Build.objects.count() == builds.BUILDS_KEPT


def test_rebuild_of_an_empty_catalogue_says_to_crawl(db):
    with pytest.raises(CommandError, match="recommender_crawl"):
        run("recommender_rebuild")


def import_aged(tmp_path, days):
    run(
        "recommender_import",
        write_sessions(tmp_path / "v.csv", RANKED_SESSIONS, datetime.now(UTC) - timedelta(days)),
    )


def test_prune_deletes_old_views_in_batches(learn, tmp_path, monkeypatch, configure):
    learn(PAGES)
    import_aged(tmp_path, 396)
    import_aged(tmp_path, 394)
    configure(RETENTION_DAYS=None)
    assert "Pruned 0 views" in run("recommender_prune")
    configure(RETENTION_DAYS=395)
    monkeypatch.setattr(prune, "BATCH", 10)
    with CaptureQueriesContext(connection) as queries:
        assert "Pruned 36 views" in run("recommender_prune")
    assert sum(query["sql"].startswith("DELETE") for query in queries) >= 3
    assert View.objects.count() == 36


def test_update_still_rebuilds_and_prunes_when_the_site_is_down(site, learn, tmp_path):
    learn(PAGES)
    import_aged(tmp_path, 400)
    site.fallback = lambda path: (503, {}, "")
    with pytest.raises(CommandError, match=r"(?s)503.*is live.*Pruned 36"):
        run("recommender_update")
