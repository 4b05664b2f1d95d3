import os
import shutil
import stat
from types import SimpleNamespace

import pytest

from recommender_app import recommend
from recommender_app.engine.storage import FORMAT
from recommender_app.models import Build, Job, State, blobs
from recommender_app.models.blobs import Chunk, Damaged
from recommender_app.runtime import repair
from recommender_app.runtime.worker import Worker, replace_worker
from recommender_app.store import builds
from recommender_app.store.folder import HostLock, private_folder
from recommender_app.store.model_files import ModelFile
from recommender_app.testing import recommender_enabled
from tests.helpers import RANKED_SESSIONS, Visitor, live_views
from tests.host.urls import PAGES


@pytest.fixture
def file(learn, monkeypatch):
    monkeypatch.setattr(blobs, "CHUNK_BYTES", 1000)
    learn(PAGES, RANKED_SESSIONS)
    shutil.rmtree(private_folder())
    return ModelFile.of(State.read().live_id)


def test_model_file_is_private(file, tmp_path):
    assert file.copy()
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (file.path, file.path.parents[1])]
    assert modes == [0o600, 0o700]
    file.path.parents[1].chmod(0o777)
    with pytest.raises(PermissionError, match="MODEL_DIR"):
        builds.load(State.read().live)


def test_copy_goes_on_where_a_killed_process_stopped(file):
    assert not file.copy(0)
    os.truncate(file.path.with_suffix(".partial"), 777)
    attempts = next(number for number in range(1000) if file.copy(0))
    assert attempts > 2
    assert len(file.open().model.pages) == len(PAGES)


def test_copy_waits_for_its_turn(file):
    with HostLock("model").held():
        assert not file.copy(0.05)
    assert file.copy()


def test_old_files_go_but_the_one_in_use_stays(file):
    for age, name in enumerate(["older.model", "in use.model", "other.partial"]):
        (private_folder() / name).touch()
        os.utime(private_folder() / name, (age, age))
    file.copy()
    assert {path.name for path in private_folder().glob("*.[mp]*")} == {file.path.name, "in use.model"}


def test_model_that_does_not_fit_leaves_nothing_behind_and_says_why(file, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=file.size - 1))
    with pytest.raises(OSError, match=r"No space left.*MODEL_DIR"):
        file.copy()
    assert not list(private_folder().glob("*.[mp]*"))


def test_file_that_is_cut_short_while_in_use_is_not_read_but_replaced(file):
    tips = recommend(["/a/"])
    os.truncate(file.path, 100)
    assert recommend(["/a/"]) == tips != []
    assert file.is_whole


def test_model_that_is_damaged_in_the_database_is_rebuilt(file):
    Chunk.objects.update(data=b"damaged")
    with pytest.raises(Damaged):
        builds.load(State.read().live)
    recommend(["/a/"])
    assert State.read().live_id != file.build
    assert recommend(["/a/"])


def test_model_of_another_format_is_rebuilt_unread(file):
    Build.objects.update(format=FORMAT - 1)
    with pytest.raises(ValueError, match="another release"):
        builds.load(State.read().live)
    recommend(["/a/"])
    assert recommend(["/a/"])
    assert list(Build.objects.values_list("format", flat=True)) == [FORMAT]


def test_views_are_recorded_until_then_and_the_rebuild_is_asked_for_once(file, delivery, monkeypatch):
    monkeypatch.setattr(
        repair, "launch", lambda kind, options: Job.objects.create(kind=kind, options=options)
    )
    Build.objects.update(format=FORMAT - 1)
    with recommender_enabled() as sync:
        assert Visitor().open("/a/") == []
        Job.objects.filter(finished=None).update(status=Job.Status.FAILED, finished=State.read().live.created)
        sync()
    replace_worker(Worker())
    assert recommend(["/a/"]) == []
    assert len(live_views()) == 1
    assert Job.objects.filter(kind="rebuild").count() == 2


def test_model_of_a_newer_release_is_left_alone_during_a_deployment(file):
    Build.objects.update(format=FORMAT + 1)
    assert recommend(["/a/"]) == []
    assert State.read().live_id == file.build


def test_rebuild_that_does_not_mend_it_is_not_repeated_at_once(file):
    for _ in range(3):
        Build.objects.update(format=FORMAT - 1)
        repair.copy_live_model()
    assert Job.objects.filter(kind="rebuild").count() == 2
