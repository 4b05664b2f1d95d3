import random
import shutil
import time

import pytest

from recommender_app.runtime import spool as spooling
from recommender_app.runtime.faults import Faults
from recommender_app.runtime.spool import Spool


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "spool").mkdir()
    return tmp_path / "spool"


@pytest.fixture
def new_spool(folder):
    return lambda name="views": Spool(name, lambda: folder)


def take(spool, most_bytes=10**6):
    with spool.taking(most_bytes) as entries:
        return entries


@pytest.mark.parametrize("seed", range(10))
def test_each_entry_is_handled_once_whoever_writes_takes_or_fails(new_spool, folder, monkeypatch, seed):
    dice, clock, handled = random.Random(seed), [time.time()], []
    monkeypatch.setattr(time, "time", lambda: clock[0])
    writers, keeper = [new_spool() for _ in range(3)], new_spool()
    for number in range(300):
        dice.choice(writers).add([number, "é\n" * dice.randrange(5)])
        clock[0] += dice.expovariate(0.3)
        if dice.random() < 0.1:
            keeper = new_spool()
        if dice.random() < 0.1:
            with pytest.raises(ConnectionError), keeper.taking(100):
                raise ConnectionError
        if dice.random() < 0.3:
            handled += take(keeper, dice.randrange(1, 200))
    clock[0] += 100
    handled += take(keeper)
    assert sorted(number for number, _ in handled) == list(range(300))
    assert not list(folder.glob("*.jsonl"))


def test_line_that_is_being_written_waits_and_a_garbled_one_is_counted(new_spool, folder):
    spool = new_spool()
    spool.add(1)
    [path] = folder.iterdir()
    with path.open("ab", buffering=0) as file:
        file.write(b"\0\0\xff\n[2, ")
        assert (take(spool), spool.lost) == ([1], 1)
        file.write(b"3]\n")
    assert take(spool) == [[2, 3]]


def test_what_the_disk_refuses_waits_in_memory_and_what_does_not_fit_is_counted(
    new_spool, folder, monkeypatch
):
    monkeypatch.setattr(spooling, "MOST_UNWRITTEN", 2)
    spool, faults = new_spool(), Faults(new_spool("faults"))
    shutil.rmtree(folder)
    for number in range(5):
        spool.add(number)
    with pytest.raises(ConnectionError), spool.taking_unwritten():
        raise ConnectionError
    folder.mkdir()
    spool.write_unwritten()
    faults.note_trouble_of(spool)
    assert take(spool) == [0, 1]
    assert [(activity, count) for activity, _, count, _ in take(faults.spool)] == [
        ("writing views to disk", 1),
        ("keeping views", 3),
    ]


def test_entries_after_the_folder_was_emptied_are_not_skipped(new_spool, folder):
    spool = new_spool()
    spool.add("a long first entry")
    take(spool)
    spool.close()
    for path in folder.iterdir():
        path.unlink()
    spool.add(2)
    assert take(spool) == [2]
