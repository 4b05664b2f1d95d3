import random
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from recommender_app.engine.gathering import RowTable
from recommender_app.engine.strategies import Trail, choose
from recommender_app.engine.strategies.blend import Blend
from tests.engine.models import model_of, random_sessions, rules_of


def test_each_allowed_page_gets_one_row_whatever_was_numbered_before():
    dice, table = random.Random(0), RowTable()
    for _ in range(500):
        pages = range(dice.randint(1, 60))
        proposed, linked, blocked, earlier = (dice.choices(pages, k=most) for most in (40, 5, 5, 3))
        unblocked = np.isin(pages, blocked, invert=True)
        kept, rows = table.number(np.array(proposed), unblocked, np.array(linked), [*earlier, proposed[0]])
        assert kept[0] == proposed[0]
        assert sorted(kept[1:]) == sorted({*proposed} - {*linked, *blocked, *earlier, proposed[0]})
        assert rows[kept].tolist() == list(range(len(kept)))
        assert np.count_nonzero(rows) == len(kept) - 1


def test_page_outside_the_model_does_not_spoil_the_next_box():
    table, unblocked, linked = RowTable(), np.ones(5, bool), np.zeros(0, int)
    with pytest.raises(IndexError):
        table.number(np.array([0, 99]), unblocked, linked, [0])
    assert table.number(np.array([0, 3]), unblocked, linked, [0])[0].tolist() == [0, 3]


def test_threads_do_not_mix_up_their_boxes():
    trails = random_sessions(random.Random(0), 200, 1000)
    model = model_of(200, trails)
    rules = rules_of(model)

    def box(trail):
        return choose(Blend(), model, Trail(trail), rules, 3)

    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(box, trails)) == list(map(box, trails))
    finally:
        sys.setswitchinterval(usual)
