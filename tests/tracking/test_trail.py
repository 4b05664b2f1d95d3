import random

import pytest

from recommender_app.tracking.trail import MOST_STEPS, MOST_TIPS, Trail, TrailStep, pack, unpack


def random_trail(dice, steps, tips):
    def number():
        return dice.randrange(2**31)

    return Trail(
        dice.randrange(2**63),
        [TrailStep(number(), 5000, number(), tuple(number() for _ in range(tips))) for _ in range(steps)],
    )


@pytest.mark.parametrize("tips", range(MOST_TIPS + 1))
def test_newest_steps_come_back_from_a_small_cookie(tips):
    dice = random.Random(tips)
    for length in range(1, 30):
        trail = random_trail(dice, length, tips)
        token = pack(trail)
        session, steps = unpack(token, 5000)
        assert (session, steps) == (trail.session, trail.steps[-len(steps) :])
        assert len(token) < 870
        assert len(steps) == min(length, MOST_STEPS) or tips > 4


def test_any_change_or_cut_is_refused():
    dice = random.Random(1)
    token = pack(random_trail(dice, 3, 3))
    for place in range(len(token) - 1):
        assert unpack(token[:place], 5000) is None
        assert (
            unpack(token[:place] + dice.choice("Aé9-".replace(token[place], "")) + token[place + 1 :], 5000)
            is None
        )


def test_session_ends_after_thirty_minutes():
    token = pack(random_trail(random.Random(1), 2, 3))
    assert unpack(token, 5000 + 1800)
    assert unpack(token, 5000 + 1801) is None
