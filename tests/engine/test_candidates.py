import random
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from recommender_app.engine.model import Model
from recommender_app.engine.storage import pack, unpack
from recommender_app.engine.strategies import Trail, choose
from recommender_app.engine.strategies.blend import Blend, features
from recommender_app.engine.strategies.blend.candidates import SPARE_ROW, Candidates, gather
from tests.engine.models import model_of, random_sessions, rules_of


def named_evidence(model, trail, **rules):
    """For each candidate, its evidence by the name of the column."""
    tables, rules = Blend().arrays(model).ranking.tables, rules_of(model, **rules)
    candidates, evidence = gather(tables, trail, *rules.limits(model.pages, trail[-1]), rules.pushed_pages)
    names = tables.columns.names.tolist()
    rows = zip(candidates.pages[1:].tolist(), evidence[1:].tolist(), strict=True)
    return {page: dict(zip(names, row, strict=True)) for page, row in rows}


def test_pages_that_are_no_candidates_get_the_spare_row():
    rows = Candidates(np.array([-1, 0, 4, 7])).rows_of(np.array([7, 3, 0, 99, 4]))
    assert rows.tolist() == [3, SPARE_ROW, 1, SPARE_ROW, 2]


def test_no_candidate_is_blocked_linked_or_on_the_trail():
    model = model_of(8, links={1: [2]})
    assert list(named_evidence(model, [0, 1], blocked=[3], pushes={2: 1, 3: 1})) == [4, 5, 6, 7]


def test_each_page_of_the_trail_speaks_in_its_own_columns():
    model = model_of(9, [[0, 5], [1, 6], [2, 7], [3, 8]] * 10)
    evidence = named_evidence(model, [0, 1, 2, 3])
    speaking = {
        part: [page for page, row in evidence.items() if row[f"{part}.follows"]]
        for part in ("first", "before", "previous", "current")
    }
    assert speaking == {"first": [5], "before": [6], "previous": [7], "current": [8]}
    assert evidence[4]["trail.length"] == pytest.approx(np.log(5))


NEW_FEATURES = {
    "current.new": (features.PAIR, features.Pair(lambda r, pages: r.links_here[pages], scale=2)),
    "with_previous.new": (features.CONTEXT, lambda count, seen: 2 * (count > 0)),
    "page.new": (features.PAGE, lambda r: 2 * (np.arange(len(r.found)) == 3)),
    "trail.new": (features.TRAIL, lambda step: np.log(3) * (step.candidates.pages == 3)),
}


@pytest.mark.parametrize("column", NEW_FEATURES)
def test_new_column_is_one_definition(column, monkeypatch):
    def rebuilt():
        model = model_of(12, [[0, 1, 3]] * 120, links={3: [1]})
        return unpack(b"".join(pack(model)), Model)

    def box(model):
        return choose(Blend(), model, Trail([0, 1]), rules_of(model), 3)

    live = rebuilt()
    box_before = box(live)
    kind, definition = NEW_FEATURES[column]
    monkeypatch.setitem(kind, "new", definition)
    model = rebuilt()

    found = {page: row[column] for page, row in named_evidence(model, [0, 1]).items() if row[column]}
    assert found == {3: pytest.approx(np.log(3), abs=1e-3)}
    assert box(model)[0].page == 3
    assert box(unpack(b"".join(pack(live)), Model)) == box_before


def test_ranker_learns_from_a_new_column(monkeypatch):
    """Each page's readers go on to another page, once, so only the new column can tell which."""

    def share_of_hits():
        model = model_of(600, [[page, 300 + page * 7 % 40] for page in range(280)], texts=[""] * 600)
        boxes = {page: choose(Blend(), model, Trail([page]), rules_of(model), 1) for page in range(280, 300)}
        return np.mean([box[0].page == 300 + page * 7 % 40 for page, box in boxes.items()])

    assert share_of_hits() < 0.3
    monkeypatch.setitem(
        features.TRAIL, "new", lambda step: step.candidates.pages == 300 + step.trail[-1] * 7 % 40
    )
    assert share_of_hits() > 0.9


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
