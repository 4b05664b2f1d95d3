import random

import pytest

from recommender_app.engine.model import LONGEST_TRAIL
from recommender_app.tracking.trail import MOST_HANDED, MOST_TIPS, Carried, pack, step_of, unpack


def random_trail(dice, steps, tips):
    def number():
        return dice.randrange(2**31)

    shown = [[number() for _ in range(tips)] for _ in range(steps)]
    return dice.randrange(2**63), [step_of(number(), 5000, number(), tips) for tips in shown]


@pytest.mark.parametrize("tips", range(MOST_TIPS + 1))
def test_newest_steps_come_back_from_a_small_cookie(tips):
    dice = random.Random(tips)
    for length in range(1, 30):
        session, steps = random_trail(dice, length, tips)
        handed = [(dice.randrange(2**31), age) for age in range(MOST_HANDED)]
        token = pack(Carried(session, steps, handed), 5000)
        carried = unpack(token, 5000)
        assert carried == (session, steps[-len(carried.steps) :], handed)
        assert len(token) < 870
        assert len(carried.steps) == min(length, LONGEST_TRAIL) or tips > 4


def test_boxes_of_several_sizes_are_padded():
    token = pack(Carried(1, [step_of(5, 5000, 1, [7]), step_of(6, 5000, 2, [8, 9])]), 5000)
    assert unpack(token, 5000).steps == [(5, 5000, 1, 7, 0), (6, 5000, 2, 8, 9)]


def test_any_change_or_cut_is_refused():
    dice = random.Random(1)
    token = pack(Carried(*random_trail(dice, 3, 3)), 5000)
    for place in range(len(token) - 1):
        assert unpack(token[:place], 5000) is None
        assert (
            unpack(token[:place] + dice.choice("Aé9-".replace(token[place], "")) + token[place + 1 :], 5000)
            is None
        )


def test_session_ends_after_thirty_minutes():
    token = pack(Carried(*random_trail(random.Random(1), 2, 3)), 5000)
    assert unpack(token, 5000 + 1800)
    assert unpack(token, 5000 + 1801) is None
