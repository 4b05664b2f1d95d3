import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from recommender_app.engine.arrays import Rows, starts_of
from recommender_app.engine.data.sessions import Sessions
from recommender_app.engine.model import NOWHERE, Model
from recommender_app.engine.storage import pack, unpack
from recommender_app.engine.strategies import Pick, Trail
from recommender_app.engine.strategies.base import Why
from recommender_app.engine.strategies.clusters import Clusters
from recommender_app.engine.strategies.clusters import sample as sampling
from recommender_app.engine.strategies.clusters.behaviour import Behaviours, similarity
from recommender_app.engine.strategies.clusters.cluster_map import ClusterMap
from recommender_app.engine.strategies.clusters.peaks import peaks
from recommender_app.engine.strategies.clusters.sample import training_sample
from recommender_app.engine.strategies.clusters.torus import NEURONS, SIDE, moved, neighbourhood
from tests.engine.models import all_finished, model_of, rules_of, sessions_of

# The paper's Table 1: pages, and the seconds spent on each.
PATTERNS = {
    (1, 5, 7, 10, 135, 191): (30, 61, 160, 110, 175, 31),
    (162, 157, 172, 114, 105, 2): (3, 71, 112, 110, 32, 3),
    (72, 87, 154, 188, 140, 85): (8, 57, 31, 3, 71, 91),
    (110, 104, 128, 126, 31, 60): (25, 73, 42, 65, 98, 15),
}
PATH = [0, 1, 2, 3, 4, 5]
TEXTS = ["aa", "bb", "cc", "loan rate bank", "dd", "ee", "loan rate card", "loan ff gg hh", "ii", "jj"]


def vectors(*rows):
    """Each row is a list of (page, share)."""
    table = np.array([[*row, *[(NOWHERE, 0)] * (6 - len(row))] for row in rows])
    return Behaviours(table[:, :, 0].astype(np.int32), table[:, :, 1].astype(np.float32))


def evenly(pages):
    return [(page, 1 / len(pages)) for page in pages]


def similar_of(cosines, size=10):
    pairs = sorted(cosines)
    starts = starts_of(np.bincount([page for page, _ in pairs], minlength=size))
    columns = np.array([other for _, other in pairs], np.int32)
    return Rows(starts, columns, np.array([cosines[pair] for pair in pairs], np.float32))


def timed_sessions(visits):
    """Each visit is its pages and the seconds spent on each."""
    ids = np.array([number for number, (pages, _) in enumerate(visits) for _ in pages])
    times = np.concatenate([np.cumsum([0, *stays[: len(pages) - 1]]) for pages, stays in visits]) * 1000
    pages = np.concatenate([pages for pages, _ in visits]).astype(np.int32)
    return Sessions.cut(ids, times.astype(np.int64), pages, np.zeros(len(ids), bool))


@cache
def site(texts):
    return model_of(len(texts), texts=list(texts))


def with_centroids(*rows, texts=TEXTS):
    return with_own(site(tuple(texts)), map=replace(ClusterMap.unbuilt(), centroids=vectors(*rows)))


def with_own(model, **arrays):
    return model.with_arrays({"clusters": replace(Clusters().arrays(model), **arrays)})


def map_of(model):
    return Clusters().arrays(model).map


def tips(model, *trail, delta=2, **rules):
    return [
        pick.page for pick in Clusters(delta).recommend(model, Trail(*trail), rules_of(model, **rules), 3)
    ]


@pytest.mark.parametrize(
    ("this", "that", "expected"),
    [
        (evenly([0, 1, 2]), evenly([0, 1, 2]), 1),
        # dG = 1; tau = .25/.5, .25/.25, .25/.5; dp = 1, 1, 1
        ([(0, 0.5), (1, 0.25), (2, 0.25)], [(0, 0.25), (1, 0.25), (2, 0.5)], (0.5 + 1 + 0.5) / 3),
        # One substitution: dG = 1 - 1/3; tau = .2/.4, .3/.4, .2/.5; dp = 1, .8, 1
        ([(0, 0.2), (1, 0.3), (2, 0.5)], [(0, 0.4), (3, 0.4), (2, 0.2)], 2 / 3 * (0.5 + 0.6 + 0.4) / 3),
        # Two insertions: dG = 1 - 2/4; eta = 2; tau = .25/.5 twice; dp = 1, 1
        (evenly([0, 1]), evenly([0, 1, 2, 3]), 0.5 * (0.5 + 0.5) / 2),
        # A deletion and an insertion: dG = 1 - 2/3; tau = 1; dp = 0, .8, 0
        (evenly([0, 1, 3]), evenly([1, 3, 4]), 1 / 3 * 0.8 / 3),
        # No page in common: dG = 0, however close the texts are
        (evenly([1]), evenly([3]), 0),
    ],
)
def test_equation_1_by_hand(this, that, expected):
    similar = similar_of({(1, 3): 0.8, (3, 1): 0.8})
    assert similarity(vectors(this), vectors(that), similar).item() == pytest.approx(expected)


@cache
def levenshtein(a, b):
    if not a or not b:
        return len(a) + len(b)
    return min(
        levenshtein(a[1:], b) + 1, levenshtein(a, b[1:]) + 1, levenshtein(a[1:], b[1:]) + (a[0] != b[0])
    )


def equation_1(alpha, beta, cosines):
    paths = [tuple(page for page, _ in vector) for vector in (alpha, beta)]
    dg = 1 - levenshtein(*paths) / max(len(alpha), len(beta))
    terms = [
        min(s / t, t / s) * (1 if p == q else cosines.get((p, q), 0))
        for (p, s), (q, t) in zip(alpha, beta, strict=False)
    ]
    return dg * sum(terms) / min(len(alpha), len(beta))


@pytest.mark.parametrize("seed", range(10))
def test_similarity_equals_a_plain_transcription(seed):
    dice = random.Random(seed)
    size = dice.randint(2, 10)
    cosines = {
        (p, q): dice.random() for p in range(size) for q in range(size) if p != q and dice.random() < 0.4
    }
    rows = [
        [(dice.randrange(size), dice.uniform(0.01, 1)) for _ in range(dice.randint(1, 6))] for _ in range(35)
    ]
    these, those = rows[:15], rows[15:]
    expected = np.array([[equation_1(this, that, cosines) for that in those] for this in these])
    found = similarity(vectors(*these), vectors(*those), similar_of(cosines))
    assert found == pytest.approx(expected, abs=1e-6)


def test_sample_has_the_first_six_pages_and_gives_the_last_page_the_mean_time():
    visits = [(range(8), [10, 10, 10, 10, 10, 50, 900]), (range(4), [10, 20, 30]), (range(3), [5, 5])]
    sample = training_sample(timed_sessions(visits))
    assert sample.pages.tolist() == [PATH, [0, 1, 2, 3, NOWHERE, NOWHERE]]
    expected = np.array([[0.1, 0.1, 0.1, 0.1, 0.1, 0.5], [1 / 8, 2 / 8, 3 / 8, 2 / 8, 0, 0]])
    assert sample.shares == pytest.approx(expected, abs=1e-3)


def test_sample_stops_at_the_first_view_that_a_tip_caused():
    sample = training_sample(sessions_of([[0, 1, 2, 3, 9, 5], [0, 9, 2, 3, 4, 5], PATH], clicked=[9]))
    assert sample.pages.tolist() == [[0, 1, 2, 3, NOWHERE, NOWHERE], PATH]


def test_sample_takes_the_newest_full_sessions_where_there_are_enough(monkeypatch):
    monkeypatch.setattr(sampling, "ENOUGH_FULL_VECTORS", 3)
    monkeypatch.setattr(sampling, "MOST_VECTORS", 2)
    sessions = sessions_of([range(1, 7), range(2, 8), range(3, 9), range(4, 8)])
    assert training_sample(Sessions.newest_first([sessions])).pages[:, 0].tolist() == [3, 2]


def noisy_visit(dice):
    if dice.random() < 0.1:
        return dice.sample(range(200), 6), [dice.uniform(1, 200) for _ in range(6)]
    path, stays = dice.choice(list(PATTERNS.items()))
    pages = [dice.randrange(200) if dice.random() < 0.2 else page for page in path]
    return [*pages, dice.randrange(200)], [stay * dice.lognormvariate(0, 0.4) for stay in stays]


@pytest.fixture(scope="module")
def planted():
    dice = random.Random(0)
    sample = training_sample(timed_sessions([noisy_visit(dice) for _ in range(600)]))
    return all_finished(with_own(model_of(200), sample=sample))


def test_map_recovers_four_planted_patterns(planted):
    clusters = map_of(planted)
    paths = [tuple(pages) for pages in clusters.centroids.pages[:4].tolist()]
    assert set(paths) == set(PATTERNS)
    assert clusters.sessions[:4].min() > 100
    assert clusters.sessions[4:].sum() < 60
    for path, shares in zip(paths, clusters.centroids.shares, strict=False):
        assert shares == pytest.approx(np.divide(PATTERNS[path], sum(PATTERNS[path])), abs=0.15)
        assert tips(planted, list(path[:3]))[0] == path[3]


def test_clusters_sit_on_peaks_of_the_winner_matrix(planted):
    winners = map_of(planted).winners
    assert winners.shape == (32, 32)
    assert 550 < winners.sum() <= 600
    assert {row * SIDE + column for row, column in map_of(planted).positions} <= set(peaks(winners))


def test_session_pulls_neurons_across_the_edges():
    neurons = vectors(*[evenly([1, 2])] * NEURONS)
    after = moved(neurons, vectors(evenly([3, 4, 5])), np.array([0]), neighbourhood(0.5))
    pulled = np.argwhere(after.pages[:, 0].reshape(SIDE, SIDE) == 3).tolist()
    assert pulled == [[row, column] for row in (0, 1, 31) for column in (0, 1, 31)]


def test_neuron_never_takes_the_same_page_twice_in_a_row():
    batch = vectors(*map(evenly, [[1, 2], [1, 3], [1, 3], [4, 1], [5, 1], [6, 1]]))
    after = moved(vectors(evenly([8, 9])), batch, np.zeros(6, int), np.ones((1, 1), np.float32))
    assert after.pages[0, :3].tolist() == [1, 3, NOWHERE]


def test_peak_has_neighbours_across_the_edges():
    winners = np.ones((SIDE, SIDE), int)
    winners[0, 0], winners[31, 31], winners[0, 5] = 5, 9, 2
    assert peaks(winners).tolist() == [NEURONS - 1, 5]


def test_model_survives_packing_with_and_without_its_map(planted):
    for model in (planted, model_of(200)):
        data = b"".join(pack(model))
        loaded = unpack(data, Model)
        assert b"".join(pack(loaded)) == data
        assert map_of(loaded).is_built == (model is planted)
        assert tips(loaded, [1, 5, 7])[:1] == ([10] if model is planted else [])


def test_unpacked_model_trains_to_the_same_bytes():
    dice = random.Random(1)
    model = model_of(10, [dice.sample(range(10), dice.randint(4, 7)) for _ in range(20)])
    loaded = unpack(b"".join(pack(model)), Model)
    assert b"".join(pack(all_finished(loaded))) == b"".join(pack(all_finished(model)))


@pytest.mark.parametrize("sessions", [[], [[0]]])
def test_map_of_a_site_without_paths_is_built_and_empty(sessions):
    model = all_finished(model_of(1, sessions))
    assert map_of(model).is_built
    assert tips(model, [0, 0, 0]) == []


def test_one_short_session_is_a_cluster():
    model = all_finished(model_of(10, [PATH[:4]], texts=TEXTS))
    assert map_of(model).sessions.tolist() == [1]
    assert tips(model, PATH[:3]) == [3, 6, 7]
    assert tips(model, PATH[:4]) == []


def test_tips_come_only_between_delta_and_six_pages():
    model = with_centroids(evenly(PATH))
    assert [steps for steps in range(1, 7) if tips(model, PATH[:steps])] == [3, 4, 5]
    assert [steps for steps in range(1, 7) if tips(model, PATH[:steps], delta=0)] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("delta", [-1, 5, 1.5, "2"])
def test_impossible_delta_is_refused(delta):
    with pytest.raises(ValueError, match="delta"):
        Clusters(delta)


def test_trail_like_no_centroid_gets_no_suggestion_even_with_a_push():
    assert tips(with_centroids(evenly(PATH)), [7, 8, 9], pushes={6: 5}) == []


def test_reading_times_choose_between_centroids_with_the_same_pages():
    model = with_centroids(
        [(0, 0.6), (1, 0.05), (2, 0.3), (8, 0.05)], [(0, 0.05), (1, 0.6), (2, 0.3), (9, 0.05)]
    )
    assert tips(model, [0, 1, 2], [0, 100, 110, 9000]) == [8]
    assert tips(model, [0, 1, 2], [0, 10, 110, 9000]) == [9]
    assert tips(model, [0, 1, 2], [7, 7, 7]) == [8]


def test_vanished_page_gives_way_to_its_closest_match():
    model = with_centroids(evenly(PATH))
    assert tips(model, PATH[:3]) == [3, 6, 7]
    assert tips(model, PATH[:3], blocked=[3]) == [6, 7]
    assert tips(model, [6, 1, 2], blocked=[3]) == [7]


def test_linked_pages_and_other_languages_are_no_tips():
    clusters = map_of(with_centroids(evenly(PATH)))
    linked = model_of(10, links={2: [3]}, texts=TEXTS)
    translated = model_of(10, groups=[0, 0, 0, 1, 0, 0, 1, 1, 0, 0], texts=TEXTS)
    assert tips(with_own(linked, map=clusters), PATH[:3]) == [6, 7]
    assert tips(with_own(translated, map=clusters), PATH[:3]) == []


def test_expected_page_comes_before_pages_with_the_same_text():
    assert tips(with_centroids(evenly([0, 1, 2, 9]), texts=["same"] * 10), [0, 1, 2])[0] == 9


def test_push_raises_a_page_in_the_box():
    model = with_centroids(evenly(PATH))
    box = Clusters().recommend(model, Trail(PATH[:3]), rules_of(model, pushes={9: 2}), 2)
    assert box == [Pick(9, Why.PUSHED), Pick(3, Why.SAME_PATH)]
