import random
from collections import Counter

import numpy as np
import pytest

from recommender_app.engine.data.counts import Counts, Period
from recommender_app.engine.data.sessions import Sessions
from recommender_app.engine.impressions import STEP_ROW
from recommender_app.engine.storage import pack
from recommender_app.engine.strategies import Trail, choose
from recommender_app.engine.strategies.blend import Blend
from recommender_app.engine.strategies.blend.appeal import Appeal
from recommender_app.tracking.impressions import Shown
from tests.engine.models import exposure_of, model_of, rules_of, table_of, view_of

SIZE = 24


def sessions_in(views):
    table = table_of(views)
    return Sessions.cut(table["session"], table["time"], table["page"], table["clicked"])


def learned_from(views):
    return model_of(SIZE, sessions_in(views), texts=[""] * SIZE, tips=exposure_of(SIZE, views))


def picks(model, trail, count=3, **rules):
    return choose(Blend(), model, trail, rules_of(model, **rules), count)


def ahead(page, steps):
    return (page + steps) % SIZE


def closed_loop(wants, chance, rounds=4, size=1):
    """A visitor lands anywhere, and goes on to the page that they want unless they click another tip.

    Gives the model after each round. The first round has no box.
    """
    dice, views, models = random.Random(0), [], []
    for _ in range(rounds):
        for _ in range(600):
            session, page = len(views), dice.randrange(SIZE)
            wanted, trail = wants(page, dice), Trail([page], [session], may_explore=True)
            box = [pick.page for pick in picks(models[-1], trail, size)] if models else []
            clicked = [tip for tip in box if dice.random() < chance(tip, tip == wanted)][:1]
            views.append(view_of(session, session, page, Shown("", box, clicked=clicked)))
            views.append(view_of(session, session + 1, clicked[0] if clicked else wanted))
        models.append(learned_from(views))
    return models


def first_tips(model, count=1):
    return [[pick.page for pick in picks(model, Trail([page]), count)] for page in range(SIZE)]


def test_good_tip_keeps_its_place_although_most_of_its_readers_click_it():
    def wants(page, dice):
        return ahead(page, dice.choices([5, 9], [7, 3])[0])

    for model in closed_loop(wants, lambda tip, is_wanted: 0.9 * is_wanted)[1:]:
        assert np.mean([box == [ahead(page, 5)] for page, box in enumerate(first_tips(model))]) > 0.9


def test_inviting_pages_rise_and_dull_ones_fall():
    def wants(page, dice):
        return ahead(page, dice.choice([4, 9]))  # one of them is odd

    models = closed_loop(wants, lambda tip, is_wanted: (0.1, 0.8)[tip % 2] * is_wanted, size=2)
    before, after = (np.mean(np.array(first_tips(model)) % 2) for model in (models[0], models[-1]))
    assert before < 0.7 < 0.9 < after


def test_tips_do_not_collapse_onto_pages_that_everybody_clicks():
    def wants(page, dice):
        return ahead(page, dice.choices(range(1, SIZE), [12, 8] + [1] * (SIZE - 3))[0])

    def chance(tip, is_wanted):
        return 0.6 if is_wanted else 0.3 if tip < 3 else 0.03

    boxes = first_tips(closed_loop(wants, chance, rounds=6, size=3)[-1], 3)
    shown = Counter(tip for box in boxes for tip in box)
    assert len(shown) >= SIZE - 2
    assert np.mean([ahead(page, 1) in box for page, box in enumerate(boxes)]) > 0.9


def appeal_after(boxes_for, visits=4000):
    """Each visitor sees these boxes on page 0. Those who click nothing leave."""
    dice = random.Random(0)
    views = [view_of(session, 0, 0, *boxes_for(dice)) for session in range(visits)]
    return np.exp(Appeal.of(exposure_of(SIZE, views)).lift)


def shown(dice, name, pages, chances, is_seen=True):
    clicked = [page for page, chance in zip(pages, chances, strict=True) if dice.random() < chance]
    return Shown(name, pages, is_seen=is_seen, clicked=clicked[:1] if is_seen else [])


def test_page_is_not_blamed_for_its_position_or_its_box():
    def boxes(dice):
        top, second, below = (dice.randrange(start, start + 5) for start in (1, 6, 11))
        return [shown(dice, "top", [top, second], [0.3, 0.05]), shown(dice, "below", [below], [0.02])]

    assert appeal_after(boxes) == pytest.approx(1, abs=0.15)


def test_page_is_not_blamed_for_boxes_that_nobody_saw():
    def boxes(dice):
        page = dice.randrange(1, 11)
        return [shown(dice, "", [page], [0.2], is_seen=page > 5 or dice.random() < 0.2)]

    assert appeal_after(boxes) == pytest.approx(1, abs=0.15)


def test_page_that_was_never_shown_lies_between_inviting_and_dull_ones():
    def boxes(dice):
        page = dice.randrange(1, 11)
        return [shown(dice, "", [page], [0.15 if page > 5 else 0.01])]

    appeal = appeal_after(boxes)
    assert appeal[1:6].max() < 0.7 < appeal[20] == 1 < appeal[6:11].min()


def test_exposure_worked_by_hand():
    views = [
        view_of(1, 0, 5, Shown("", [1, 2, 3], clicked=[2]), Shown("low", [4], is_seen=False)),
        view_of(1, 1, 2, Shown("", [5, 6])),
        view_of(1, 2, 1),
        view_of(2, 3, 6),
    ]
    exposure = exposure_of(SIZE, views)
    pages = [matrix.nonzero()[0].tolist() for matrix in (exposure.seen, exposure.opened, exposure.clicked)]
    assert pages == [[1, 2, 5, 6], [1, 2], [2]]


def random_views(seed):
    dice, views = random.Random(seed), []
    for time in range(1500):
        tips = dice.sample(range(SIZE), dice.choice([0, 4]))
        boxes = [shown(dice, dice.choice(["", "a", "b"]), tips, [0.1] * len(tips), dice.random() < 0.8)]
        views.append(
            view_of(dice.randrange(150), time, dice.randrange(SIZE), *boxes, clicked=dice.random() < 0.2)
        )
    return views


@pytest.mark.parametrize("seed", range(3))
def test_counts_of_shards_with_clicks_add_up(seed):
    def counts(remainders):
        views = [view for view in random_views(seed) if view[0] % 2 in remainders]
        return Counts.of(sessions_in(views), exposure_of(SIZE, views), Period(0, 1500))

    whole, parts = counts([0, 1]), counts([0]) + counts([1])
    assert whole.movement.clicked_later.nnz and whole.exposure.clicked.nnz
    for one, other in [(whole.movement, parts.movement), (whole.exposure, parts.exposure)]:
        assert all(abs(values - vars(other)[name]).sum() == 0 for name, values in vars(one).items())


def matched_one_by_one(views):
    table, awaited, sources = np.array(views, STEP_ROW), set(), {}
    for row, (session, _, page, clicked, tips, _, _, clicks) in enumerate(views):
        if (session, page) in awaited:
            awaited.remove((session, page))
            table["clicked"][row] = True
        elif clicked and (session, page) in sources:
            source, place = sources[session, page]
            table["clicks"][source] |= 1 << place
        for place, tip in enumerate(map(int, filter(None, tips.split(",")))):
            sources[session, tip] = row, place
            if clicks >> place & 1:
                awaited.add((session, tip))
    return table


@pytest.mark.parametrize("seed", range(3))
def test_each_click_is_matched_with_its_view_and_its_tip(seed):
    views = random_views(seed)
    assert table_of(views[::-1])[::-1].tolist() == matched_one_by_one(views).tolist()


@pytest.fixture(scope="module")
def clicked_site():
    return learned_from(random_views(0))


def boxes_over_time(model, may_explore=True, **rules):
    return [picks(model, Trail([0], [time], may_explore=may_explore), **rules) for time in range(1000)]


def test_few_boxes_try_a_runner_up_as_their_last_tip(clicked_site):
    usual = picks(clicked_site, Trail([0]))
    others = [box for box in boxes_over_time(clicked_site) if box != usual]
    assert 25 < len(others) < 75
    assert all(box[:2] == usual[:2] and box[2].is_exploring for box in others)
    assert len({box[2].page for box in others}) == 6


def test_nothing_is_explored_unrecorded_without_clicks_or_in_place_of_a_push(clicked_site):
    boxes = [
        *boxes_over_time(clicked_site, may_explore=False),
        *boxes_over_time(model_of(SIZE, [[0, 1, 2]] * 5)),
        *boxes_over_time(clicked_site, pushes={1: 20, 2: 20, 3: 20}),
    ]
    assert not any(pick.is_exploring for box in boxes for pick in box)


def test_same_clicks_give_the_same_model(clicked_site):
    assert b"".join(pack(clicked_site)) == b"".join(pack(learned_from(random_views(0))))
