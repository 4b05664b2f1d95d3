import random
import statistics
from collections import namedtuple
from fractions import Fraction

import numpy as np
import pytest

from recommender_app.engine.strategies import Trail
from recommender_app.engine.strategies.exploratory import FAR, Exploratory, normalise, threshold
from tests.engine.models import model_of, random_sessions, rules_of

A, B, C, D, E = range(5)
TABLE_2 = [
    [0, 2.0, 1.0, 2.8, 1.0],
    [2.3, 0, 3.2, 1.9, 2.7],
    [1.2, 3.8, 0, 5.0, 1.3],
    [4.1, 1.9, 1.6, 0, 4.9],
    [1.3, 2.6, 1.1, 5.0, 0],
]


class WithTable2(Exploratory):
    def distances(self, model, page):
        others = np.delete(np.arange(5), page)
        return others, np.array(TABLE_2[page])[others]


Step = namedtuple("Step", "page time shown", defaults=(0, None))


def pages(strategy, model, steps, count=3, **rules):
    visited, times, shown = zip(*steps, strict=True)
    trail = Trail(list(visited), times, shown.__getitem__)
    return [pick.page for pick in strategy.recommend(model, trail, rules_of(model, **rules), count)]


def test_table_3_of_the_paper():
    strategy, model = WithTable2(), model_of(5)
    before = np.array([5.0, 6.0, 3.0, 1.2, 3.1])

    updated = strategy.update(model, before, selected=A, shown=[A, B])
    normalised = normalise(updated, before.sum())

    assert updated.round(10).tolist() == [2.0, 4.0, 4.0, 0.2, 4.1]
    assert normalised.round(10).tolist() == [2.8, 4.8, 4.8, 1.0, 4.9]
    assert round(threshold(normalised), 10) == 3.28
    assert strategy.select(model, normalised, Trail([A]), rules_of(model), 2) == [E, B]


def dense_tips(size, sessions, links, trail, pushes, deltas, count):
    """The paper's formulas, page by page, with interest in exact fractions."""
    other, recommended, selected_delta = map(Fraction, deltas)
    holding = [{number for number, session in enumerate(sessions) if page in session} for page in range(size)]

    def distance(p, q):
        return len(holding[p]) / len(holding[p] & holding[q]) if holding[p] & holding[q] else FAR

    interest = [
        Fraction(len(holding[p]), sum(map(len, holding))) + other * Fraction(pushes.get(p, 0))
        for p in range(size)
    ]
    shown = []
    for place, (selected, _, really_shown) in enumerate(trail):
        recs, total = [page for page in shown if page != selected], sum(interest)
        for p in range(size):
            if p == selected:
                interest[p] -= selected_delta
            elif p in recs:
                interest[p] -= recommended
            elif all(distance(r, p) > distance(selected, p) for r in recs):
                interest[p] += other
            else:
                interest[p] -= other
        shift = (total - sum(interest)) / size
        interest = [value + shift for value in interest]
        bar = min(interest) + Fraction(3, 5) * (statistics.median(interest) - min(interest))
        candidates = [
            p for p in range(size) if interest[p] >= bar and p != selected and p not in links[selected]
        ]
        shown = []
        while candidates and len(shown) < count:
            shown.append(max(candidates, key=lambda p: (sum(distance(r, p) for r in shown), interest[p])))
            candidates.remove(shown[-1])
        if really_shown is not None and place < len(trail) - 1:
            shown = really_shown
    return shown


@pytest.mark.parametrize("seed", range(60))
def test_sparse_code_equals_the_dense_formulas(seed):
    dice = random.Random(seed)
    size = dice.randint(4, 25)
    sessions = random_sessions(dice, size, dice.randint(3, 60))
    links = {page: dice.sample(range(size), dice.randint(0, 2)) for page in range(size)}
    pushes = {dice.randrange(size): dice.uniform(0.5, 4)} if seed % 2 else {}
    deltas = (1, 2, 3) if seed % 3 else (0.5, 1.5, 4)
    count = dice.randint(1, 4)
    trail = [
        Step(dice.randrange(size), 0, dice.choice([None, dice.sample(range(size), dice.randint(0, 3))]))
        for _ in range(dice.randint(1, 8))
    ]

    tips = pages(Exploratory(*deltas), model_of(size, sessions, links), trail, count, pushes=pushes)

    assert tips == dense_tips(size, sessions, links, trail, pushes, deltas, count)


def test_push_shows_a_page_that_nobody_visited():
    model = model_of(9, [[0, 1, 2, 3], [1, 2], [4, 5, 6, 7]])
    assert pages(Exploratory(), model, [Step(0)])[0] == 1
    assert pages(Exploratory(), model, [Step(0)], pushes={8: 1})[0] == 8


def test_uniform_initial_interest_ignores_popularity():
    model = model_of(5, [[4], [4], [3]])
    assert pages(Exploratory(selection="greedy"), model, [Step(0)], 2) == [4, 3]
    assert pages(Exploratory(selection="greedy", initial="uniform"), model, [Step(0)], 2) == [1, 2]


def test_text_distance_learns_without_traffic():
    model = model_of(5, texts=["start", "stairs rail", "bath mat", "stairs light", "bath seat"])
    trail = [Step(0, 0, [1]), Step(2)]
    assert pages(Exploratory(distance="text"), model, trail, 1) == [4]


def test_epsilon_greedy_explores_in_its_share_of_boxes():
    model, strategy = model_of(50, [[1]]), Exploratory(selection="epsilon-greedy", epsilon=0.3)
    firsts = [pages(strategy, model, [Step(0, time)], 1) for time in range(500)]
    assert 0.63 < firsts.count([1]) / 500 < 0.77


@pytest.mark.parametrize("option", [{"selection": "best"}, {"delta_other": -1}, {"epsilon": "0.1"}])
def test_bad_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        Exploratory(**option)
