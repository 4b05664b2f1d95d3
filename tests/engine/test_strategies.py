"""The contract that every strategy keeps."""

import random
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from recommender_app import recommend
from recommender_app.admin.strategies import not_fitted
from recommender_app.engine.model import Model
from recommender_app.engine.storage import pack, unpack
from recommender_app.engine.strategies import BUILT_IN, Own, Pick, Trail, choose
from recommender_app.models import State
from recommender_app.store import builds
from recommender_app.store.strategies import strategy_named
from tests.engine.models import OWN, all_finished, model_of, random_sessions, rules_of
from tests.helpers import run

# `manual` and `clusters` say nothing where no editor or path speaks.
ALWAYS_SUGGESTING = [name for name in BUILT_IN if name not in ("manual", "clusters")]
every_strategy = pytest.mark.parametrize("name", [*BUILT_IN, *OWN])
always_suggesting = pytest.mark.parametrize("name", [*ALWAYS_SUGGESTING, *OWN])


def tips(name, model, trail, count=3, **rules):
    picks = choose(strategy_named(name), model, Trail(trail), rules_of(model, **rules), count)
    return [pick.page for pick in picks]


@cache
def random_site(seed):
    dice = random.Random(seed)
    size = dice.randint(15, 40)
    links = {page: dice.sample(range(size), 3) for page in range(size)}
    groups = [dice.randrange(2) for _ in range(size)]
    sessions = random_sessions(dice, size, 80)
    return all_finished(model_of(size, sessions, links, groups=groups)), links, groups, sessions


@every_strategy
def test_without_a_model_or_on_an_unknown_page_there_are_no_tips(name, learn):
    assert recommend(["/a/"], strategy=name) == []
    learn(["/a/", "/b/"], [["/a/", "/b/"]])
    assert recommend(["/a/", "/unknown/"], strategy=name) == []
    assert len(recommend([], strategy=name)) == (2 if name == "popular" else 0)


@every_strategy
def test_one_page_site_has_no_tips(name):
    assert tips(name, all_finished(model_of(1, [[0]])), [0]) == []


@every_strategy
def test_site_without_traffic(name):
    assert len(tips(name, all_finished(model_of(12)), [2, 1, 0])) == (
        3 if name in ALWAYS_SUGGESTING + OWN else 0
    )


@every_strategy
@pytest.mark.parametrize("seed", range(8))
def test_only_allowed_pages_are_tips_and_the_same_each_time(name, seed):
    model, links, groups, sessions = random_site(seed)
    dice, pages = random.Random(seed), range(len(groups))
    rules = {
        "blocked": dice.sample(pages, 3),
        "pushes": dict.fromkeys(dice.sample(pages, 5), 9),
        "related": {page: dice.sample(pages, 4) for page in pages},
    }
    boxes = [(trail, tips(name, model, trail, **rules)) for trail in sessions]
    assert any(box for _, box in boxes)
    for trail, box in boxes:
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


@every_strategy
def test_stored_model_gives_the_same_tips(name):
    model, _, _, sessions = random_site(0)
    stored = unpack(b"".join(pack(model)), Model)
    assert strategy_named(name).is_ready(stored)
    assert [tips(name, stored, trail) for trail in sessions] == [
        tips(name, model, trail) for trail in sessions
    ]


@every_strategy
def test_no_strategy_needs_the_arrays_of_another(name):
    model, _, _, sessions = random_site(0)
    alone = replace(model, arrays={key: own for key, own in model.arrays.items() if key == name})
    assert [tips(name, alone, trail) for trail in sessions] == [
        tips(name, model, trail) for trail in sessions
    ]


def test_own_strategy_with_fit_is_silent_until_a_rebuild_has_fitted_it(learn, configure):
    learn(["/a/", "/b/", "/c/"], [["/c/", "/a/"], ["/c/", "/b/"]])
    name = "tests.engine.own.Entrances"
    assert recommend(["/a/"], strategy=name) == []
    assert "has not learned yet" in not_fitted(name, builds.load(State.read().live))
    configure(STRATEGY_OPTIONS={name: {}})
    run("recommender_rebuild")
    assert [tip.url for tip in recommend(["/a/"], strategy=name)] == ["/c/", "/b/"]


def test_making_a_box_imports_nothing_heavier_than_numpy(tmp_path):
    (tmp_path / "model").write_bytes(b"".join(pack(random_site(0)[0])))
    script = f"""
import pathlib, sys, numpy
from recommender_app.engine import storage
from recommender_app.engine.evaluation import experiments, forecast
from recommender_app.engine.strategies import BUILT_IN, Model, Rules, Trail, choose
model = storage.unpack(pathlib.Path({str(tmp_path / "model")!r}).read_bytes(), Model)
for kind in BUILT_IN.values():
    choose(kind(), model, Trail([0, 1, 2]), Rules(numpy.zeros(len(model.pages), bool)), 3)
print(sorted({{"scipy", "sklearn", "threadpoolctl"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@every_strategy
def test_pin_comes_first_where_it_applies_and_the_rules_allow(name):
    model = model_of(12, links={1: [9]})
    pins = [(9, np.arange(12) < 3)]
    assert tips(name, model, [0], pins=pins)[0] == 9
    assert tips(name, model, [4], pins=pins) == tips(name, model, [4])
    assert 9 not in tips(name, model, [1], pins=pins) + tips(name, model, [0], pins=pins, blocked=[9])


@pytest.mark.parametrize("name", [*ALWAYS_SUGGESTING, "manual"])
def test_push_shows_an_unvisited_page(name):
    model = model_of(30, [[0, 3, 6, 9, 12]] * 20)
    assert 29 not in tips(name, model, [0])[:1]
    assert 29 in tips(name, model, [0], pushes={29: 10})


@always_suggesting
def test_mega_menu_pages_fill_a_box_that_would_be_short(name):
    menus = dict.fromkeys(range(12), range(11))
    box = tips(name, model_of(12, links={0: [1, 2]}, menus=menus, texts=["same"] * 12), [0])
    assert box[0] == 11
    assert len(box) == 3
    assert not {1, 2} & set(box)


@always_suggesting
def test_menu_without_markup_is_recognised_by_being_everywhere(name):
    assert len(tips(name, model_of(12, links=dict.fromkeys(range(12), range(12))), [0])) == 3


@always_suggesting
def test_menu_pages_stay_out_while_there_are_others(name):
    box = tips(name, model_of(12, [[1, 2, 3]], menus=dict.fromkeys(range(12), (1, 2, 3))), [0])
    assert box
    assert not {1, 2, 3} & set(box)


def test_own_strategy_is_held_to_the_rules():
    model = model_of(6, links={0: [1]})
    careless = Own("careless", lambda *args: [Pick(page, "mine") for page in (0, 1, 2, 3, 3, 4, 5)])
    assert [pick.page for pick in careless.recommend(model, Trail([0]), rules_of(model, blocked=[2]), 2)] == [
        3,
        4,
    ]


def test_manual_fades_with_every_further_view():
    model = model_of(12)
    rules = rules_of(model, related={0: [5, 6], 1: [7]})
    picks = BUILT_IN["manual"]().recommend(model, Trail([0, 1], handed=[(8, 0), (9, 4)]), rules, 9)
    assert [pick.page for pick in picks] == [7, 8, 5, 6, 9]
    assert [pick.why for pick in picks[:2]] == ["related", "handed in"]


def test_blend_lifts_what_was_picked_by_hand_until_it_has_faded():
    model = model_of(30, [[0, 3, 6, 9, 12]] * 20)
    blend, rules = BUILT_IN["blend"]().recommend, rules_of(model)
    assert Pick(29, "related") in blend(model, Trail([0]), replace(rules, related={0: [29]}), 3)
    assert Pick(29, "handed in") in blend(model, Trail([0], handed=[(29, 0)]), rules, 3)
    assert Pick(29, "handed in") not in blend(model, Trail([0], handed=[(29, 10)]), rules, 3)
