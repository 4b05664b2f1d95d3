"""The contract that every strategy keeps."""

import random

import pytest

from recommender_app.engine.strategies import BUILT_IN, Guarded, Pick, Trail, choose
from tests.engine.models import model_of, random_sessions, rules_of


# `clusters` has no suggestion on a landing page or without its map.
@pytest.fixture(params=[name for name in BUILT_IN if name != "clusters"])
def name(request):
    return request.param


def tips(name, model, trail, count=3, **rules):
    return [
        pick.page for pick in choose(BUILT_IN[name](), model, Trail(trail), rules_of(model, **rules), count)
    ]


def test_one_page_site_has_no_tips(name):
    assert tips(name, model_of(1, [[0]]), [0]) == []


def test_site_without_traffic_has_tips(name):
    assert len(tips(name, model_of(12), [0])) == 3


@pytest.mark.parametrize("seed", range(15))
def test_only_allowed_pages_are_tips_and_the_same_each_time(name, seed):
    dice = random.Random(seed)
    size = dice.randint(8, 40)
    links = {page: dice.sample(range(size), 3) for page in range(size)}
    groups = [dice.randrange(2) for _ in range(size)]
    model = model_of(size, random_sessions(dice, size, 80), links, groups=groups)
    rules = {"blocked": dice.sample(range(size), 3), "pushes": dict.fromkeys(dice.sample(range(size), 5), 9)}
    for trail in random_sessions(dice, size, 10):
        box = tips(name, model, trail, **rules)
        left_out = {
            trail[-1],
            *links[trail[-1]],
            *rules["blocked"],
            *(trail if name != "exploratory" else []),
        }
        assert len(set(box)) == len(box) <= 3
        assert not left_out.intersection(box)
        assert all(groups[page] == groups[trail[-1]] for page in box)
        assert box == tips(name, model, trail, **rules)


def test_push_shows_an_unvisited_page(name):
    model = model_of(30, [[0, 3, 6, 9, 12]] * 20)
    assert 29 not in tips(name, model, [0])[:1]
    assert 29 in tips(name, model, [0], pushes={29: 10})


def test_mega_menu_pages_fill_a_box_that_would_be_short(name):
    menus = dict.fromkeys(range(12), range(11))
    box = tips(name, model_of(12, links={0: [1, 2]}, menus=menus, texts=["same"] * 12), [0])
    assert box[0] == 11
    assert len(box) == 3
    assert not {1, 2} & set(box)


def test_menu_without_markup_is_recognised_by_being_everywhere(name):
    assert len(tips(name, model_of(12, links=dict.fromkeys(range(12), range(12))), [0])) == 3


def test_menu_pages_stay_out_while_there_are_others(name):
    box = tips(name, model_of(12, [[1, 2, 3]], menus=dict.fromkeys(range(12), (1, 2, 3))), [0])
    assert box
    assert not {1, 2, 3} & set(box)


def test_own_strategy_is_held_to_the_rules():
    model = model_of(6, links={0: [1]})
    careless = Guarded(lambda *args: [Pick(page, "mine") for page in (0, 1, 2, 3, 3, 4, 5)])
    assert [pick.page for pick in careless(model, Trail([0]), rules_of(model, blocked=[2]), 2)] == [3, 4]
