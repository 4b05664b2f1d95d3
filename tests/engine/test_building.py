import random

import numpy as np
import pytest

from recommender_app.engine.data.counts import Counts, Period
from recommender_app.engine.data.sessions import LONGEST_SESSION, Sessions
from tests.engine.models import exposure_of, model_of, random_sessions, sessions_of


def as_lists(sessions):
    return [part.tolist() for part in np.split(sessions.pages, sessions.starts[1:-1])]


def test_views_are_ordered_merged_and_cut_at_half_an_hour():
    minutes = np.array([2, 0, 1, 32, 63, 3, 5])
    pages = np.array([1, 0, 0, 2, 3, 4, -1])
    sessions = Sessions.cut(np.array([7, 7, 7, 7, 7, 9, 9]), minutes * 60_000, pages, np.zeros(7, bool))
    assert as_lists(sessions) == [[0, 1, 2], [3], [4]]


def test_endless_session_counts_as_several():
    assert len(sessions_of([list(range(LONGEST_SESSION * 2 + 1))])) == 3


@pytest.mark.parametrize("seed", range(5))
def test_counts_of_shards_add_up(seed):
    sessions = random_sessions(random.Random(seed), 20, 100)
    every, shown, period = sessions_of(sessions, days=7), exposure_of(20, []), Period(0, 6 * 10**8)
    whole, *shards = (Counts.of(every.take(np.r_[part]), shown, period) for part in np.s_[:100, :30, 30:100])
    parts = shards[0] + shards[1]
    assert (whole.together != parts.together).nnz == (whole.movement.later != parts.movement.later).nnz == 0
    assert whole.movement.lately.tolist() == parts.movement.lately.tolist()
    assert whole.together[3, 5] == sum(3 in session and 5 in session for session in sessions)


def test_similar_pages_share_words_and_a_language():
    model = model_of(4, texts=["bath mat", "bath seat", "stair rail", "bath mat"], groups=[0, 0, 0, 1])
    assert model.similar.row(0)[0].tolist() == [1]


def test_pages_without_any_word_have_no_neighbours():
    assert len(model_of(2, texts=["", "?"]).similar.columns) == 0
