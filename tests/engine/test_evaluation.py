import numpy as np
import pytest

from recommender_app.engine.evaluation.classes import Classes
from recommender_app.engine.evaluation.intervals import share
from recommender_app.engine.evaluation.measures import Scores
from recommender_app.engine.evaluation.missing_links import missing_links
from recommender_app.engine.evaluation.steps import Steps
from recommender_app.engine.strategies import Own, Pick
from tests.engine.models import model_of, rules_of, sessions_of


def values(measures):
    return {
        name: [one["value"] for one in found] if isinstance(found, list) else found and found["value"]
        for name, found in measures.items()
    }


def test_measures_worked_by_hand():
    model = model_of(8, [[4, 5], [4], [4], [4]], links={0: [1]})
    classes = Classes.of(list("abcdefgd"), [f"word{page} {'kin' * (page in (3, 7))}" for page in range(8)])
    steps = Steps(list(sessions_of([[0, 1, 2, 4], [6, 3]])), model.pages)

    def fixed(model, trail, rules, count):
        return [Pick(page, "") for page in (4, 5, 7)[:count]]

    parts = Scores(
        steps, steps.replay(Own("fixed", fixed), model, rules_of(model), 2, print), model, classes
    ).by_part()
    # Every box is 4 and 5. The steps want [2, 4], [2, 4], [4] and [3]; the next pages are 1, 2, 4 and 3.
    assert values(parts["all"]) == {
        "hit": 3 / 4,
        "next": 1 / 4,
        "steps_saved": (2 + 1 + 0) / 4,
        "acceptance": [1 / 4, 1 / 4],
        "acceptance_as_published": [2 / 4, 2 / 4],  # hindsight moves 7, of 3's class, to the front
        "boxes": 1,
        "catalogue": 2 / 8,
        "overlap": (1 / 4 + 1) / 2,
        "top_ten": 1,
    }
    assert (parts["landing"]["hit"]["value"], parts["later"]["hit"]["value"]) == (1 / 2, 1)


def test_clicked_tip_is_a_hit_as_far_as_others_find_that_page_by_themselves():
    lists = [[0, 1]] * 45 + [[0, 2]] * 43 + [[0, 3]] * 40
    finds = {1: 15, 2: 3, 3: 0}
    by_tip = [number >= finds[page] for page in finds for number in range(lists.count([0, page]))]
    sessions = sessions_of(lists, [flag for clicked in by_tip for flag in (False, clicked)])
    steps = Steps(list(sessions.for_replay(4)), model_of(4).pages)
    assert [sum(page in wanted for wanted in steps.detours) for page in finds] == [45, 3 + 12, 0]


def test_pages_without_sections_are_classed_by_their_text():
    texts = [f"{['stairs rail step', 'pills dose doctor'][page % 2]} page{page}" for page in range(8)]
    classes = Classes.of([""] * 8, texts)
    assert classes.kind == "text clusters"
    assert len(set(classes.numbers[::2])) == len(set(classes.numbers[1::2])) == 1 < len(set(classes.numbers))


def test_interval_holds_the_truth_when_a_session_hits_or_misses_as_a_whole():
    dice, sessions = np.random.default_rng(0), np.repeat(np.arange(150), 10)
    found = [share((dice.random(150) < 0.2)[sessions], np.ones(1500), sessions) for _ in range(1000)]
    assert np.mean([one["low"] < 0.2 < one["high"] for one in found]) == pytest.approx(0.95, abs=0.02)


def test_missing_links_are_ranked_by_steps_saved():
    model = model_of(9, links={0: [1], 1: [2, 3], 2: [3], 5: [6], 6: [7]})
    sessions = sessions_of([[0, 1, 2, 3]] * 4 + [[5, 6, 7]] * 6 + [[8, 5, 4]] * 9)
    assert missing_links(sessions, model.pages) == [(0, 3, 4, 8), (5, 7, 6, 6), (0, 2, 4, 4)]
