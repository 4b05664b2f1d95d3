"""The host's copy of the model is a cache: whatever is wrong with it is named and put right."""

import os
import re
import subprocess
import time
from contextlib import suppress

import pytest

from tests.deployed.host import TOP, children_of, eventually
from tests.deployed.load import visitors
from tests.helpers import write_pages
from tests.host.urls import LETTERS, PAGES

pytestmark = pytest.mark.services
NO_SPACE = "No space left|is full"
CUT_SHORT = "cut short|damaged|incomplete"


@pytest.fixture
def small_disk(host):
    disk = host.folder / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]).returncode:
        pytest.skip("Only root can mount a small disk.")
    host.configure(MODEL_DIR=str(disk))
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with suppress(OSError):
        (disk / "ballast").write_bytes(bytes(5 * 2**20))
    return disk / "ballast"


def is_named(host, cause):
    return any(re.search(cause, message) for message in host.faults().values())


def model_file(host):
    """Of a running server."""
    host.reach_workers(2)
    eventually(lambda: "recommender-box" in host.visitor().get("/h/").text)
    (path,) = host.model_files()
    return path


def assert_update_prunes(host, cause):
    long_ago = int((time.time() - 400 * 86_400) * 1000)
    host.sql(f"UPDATE recommender_app_view SET time = {long_ago} WHERE page_id = 1")
    expired = f"SELECT count(*) FROM recommender_app_view WHERE time = {long_ago}"
    assert host.sql(expired) != [(0,)]
    result = host.attempt("-m", "django", "recommender_update")
    output = result.stdout + result.stderr
    assert "Traceback" not in output
    assert result.returncode == 0 or re.search(cause, output), output
    assert host.sql(expired) == [(0,)]


def test_model_does_not_fit(host, small_disk):
    def attempts():
        return host.sql("SELECT total(count) FROM recommender_app_fault WHERE activity LIKE '%model'")[0][0]

    more = [f"/{number}-{'long' * 50}/" for number in range(200)]  # for a model of about a megabyte
    host.manage("recommender_import", "--pages", write_pages(host.folder / "more.jsonl", [*PAGES, *more]))
    host.manage("recommender_rebuild")
    for path in host.model_files():
        path.unlink()
    ballast = fill(small_disk)
    os.truncate(ballast, ballast.stat().st_size - 200_000)  # room for the rules and the views
    host.serve()
    with visitors(host) as load:
        before = eventually(attempts)
        load.goes_on(8)
        assert attempts() - before <= 4  # not every second
        assert is_named(host, NO_SPACE)
        assert host.views()
        ballast.unlink()
        eventually(lambda: load.last_box == TOP, 60)
    load.assert_all_stored()


def test_folder_is_full_at_the_start(host, small_disk):
    ballast = fill(small_disk)
    host.serve()
    workers = host.reach_workers(2)
    with visitors(host) as load:
        eventually(lambda: is_named(host, NO_SPACE) and host.views())
        ballast.unlink()
        eventually(lambda: load.last_box == TOP, 60)
    assert set(children_of(host.server)) == workers
    load.assert_all_stored()


def test_folder_fills_up_while_the_server_runs(host, small_disk):
    host.serve()
    workers = host.reach_workers(2)
    with visitors(host) as load:
        # Again and again, since each file of views that is stored frees some room.
        eventually(lambda: fill(small_disk) and is_named(host, NO_SPACE))
        answered = len(load.waits)
        eventually(lambda: fill(small_disk) and len(host.views()) > answered + 20)
        (small_disk / "ballast").unlink()
        load.goes_on()
        eventually(lambda: load.last_box == TOP, 60)
    assert set(children_of(host.server)) == workers
    load.assert_all_stored()


def test_update_with_a_full_folder(host, small_disk):
    fill(small_disk)
    assert_update_prunes(host, NO_SPACE)


def test_file_is_cut_short_while_the_server_runs(host):
    host.serve()
    path = model_file(host)
    whole, workers = path.read_bytes(), set(children_of(host.server))
    os.truncate(path, 100)
    for url in LETTERS:  # no worker has a box for most of these yet, so it needs the model
        host.open_many(url, 4)
    eventually(lambda: is_named(host, CUT_SHORT))
    eventually(lambda: [path.read_bytes() for path in host.model_files()] == [whole])
    eventually(lambda: len(host.views()) == 4 * len(LETTERS))
    host.wait_for_box()
    assert set(children_of(host.server)) == workers


def test_file_was_cut_short_before_the_start(host):
    host.serve()
    path = model_file(host)
    host.stop()
    os.truncate(path, path.stat().st_size // 2)
    host.serve()
    with visitors(host) as load:
        eventually(lambda: load.last_box == TOP)
    eventually(lambda: is_named(host, CUT_SHORT))
    load.assert_all_stored()


def test_update_with_a_file_that_is_cut_short(host):
    host.serve()
    path = model_file(host)
    host.stop()
    os.truncate(path, path.stat().st_size // 2)
    assert_update_prunes(host, CUT_SHORT)


def test_model_of_another_format_is_not_read_but_rebuilt(full_host):
    host = full_host
    with host.connect() as connection:
        connection.execute("UPDATE recommender_app_build SET format = 1")
    with host.locked("build", mode="EXCLUSIVE"):  # the rebuild cannot finish yet
        host.serve()
        assert host.open_many("/h/", 20) == [[]] * 20
        eventually(lambda: len(host.views()) == 20)
        eventually(host.rebuilds, 60)
        assert host.open_many("/h/", 8) == [[]] * 8
        assert not host.model_files()
    eventually(lambda: [status for status, _ in host.rebuilds()] == ["done"], 60)
    # The new views have made /h/ the most read page, but it is no tip on itself.
    host.wait_for_box()


def test_folder_that_cannot_be_used_is_named_and_costs_no_view(host):
    folder = host.folder / f"kijkook-{os.getuid()}"
    folder.mkdir(exist_ok=True)
    folder.chmod(0o755)
    host.serve()
    for _ in range(10):
        assert host.visitor().open("/h/") == []
    eventually(lambda: len(host.views()) == 10 and is_named(host, "only this user"))
