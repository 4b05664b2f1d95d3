import random

import pytest
from django.http import HttpResponse

from recommender_app.engine.model import LONGEST_TRAIL, MOST_TIPS
from recommender_app.tracking.cookie import set_trail_cookie
from recommender_app.tracking.trail import (
    MOST_HANDED,
    Carried,
    Step,
    including,
    join_ids,
    pack,
    tag_of,
    unpack,
)


def random_trail(dice, steps, tips, ids=2**31):
    def step():
        shown = join_ids([dice.randrange(ids) for _ in range(tips)])
        return Step(dice.randrange(ids), dice.randrange(5000), tag_of(dice.randrange(2**63)), shown)

    return dice.randrange(2**63), [step() for _ in range(steps)]


@pytest.mark.parametrize("tips", range(MOST_TIPS + 1))
def test_newest_steps_come_back_from_a_small_cookie(tips, rf):
    dice, response, now = random.Random(tips), HttpResponse(), 2 * 10**9
    for length in range(1, 30):
        session, steps = random_trail(dice, length, tips)
        handed = [(dice.randrange(2**31), age) for age in range(MOST_HANDED)]
        token = pack(Carried(session, steps, handed, now - 5000), now)
        carried = unpack(token, now)
        assert carried[:4] == (session, steps[-len(carried.steps) :], handed, now - 5000)
        pages = [*carried.older, *(step.page for step in carried.steps)]
        assert pages == [step.page for step in steps[-len(pages) :]]
        set_trail_cookie(rf.get("/", secure=True), response, token, "/recommender/view/")
        header = response.cookies.output(header="")
        assert token in header
        assert len(header) < 1024


def test_large_site_keeps_a_whole_trail_of_default_boxes():
    session, steps = random_trail(random.Random(0), LONGEST_TRAIL, 3, ids=150_000)
    token = pack(Carried(session, steps, began=2 * 10**9), 2 * 10**9)
    assert unpack(token, 2 * 10**9).steps == steps


def test_long_session_keeps_the_pages_of_steps_that_no_longer_fit():
    session, steps = random_trail(random.Random(0), 70, 3, ids=100_000)
    carried = Carried(session, [], began=2 * 10**9)
    for step in steps:
        carried = unpack(pack(including(carried, step), 2 * 10**9), 2 * 10**9)
    assert [*carried.older, *(step.page for step in carried.steps)] == [step.page for step in steps]
    assert len(carried.steps) >= 10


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
