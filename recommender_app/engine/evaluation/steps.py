"""The test sessions as steps, and a strategy's boxes at each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from recommender_app.engine.arrays import Ints
from recommender_app.engine.data.sessions import Past
from recommender_app.engine.evaluation.replay import boxes, tips, trail_at
from recommender_app.engine.model import NOWHERE, Model, Pages
from recommender_app.engine.strategies import Rules, Strategy

POOL = 10  # the suggestions from which the published acceptance takes the best, with hindsight


class Answers(NamedTuple):
    """A row for each step, padded with NOWHERE."""

    boxes: Ints
    pools: Ints


class Steps:
    """Has a step for each view that another follows."""

    def __init__(self, sessions: Sequence[Past], pages: Pages) -> None:
        steps = [(number, past, n) for number, past in enumerate(sessions) for n in range(1, len(past.pages))]
        self.sessions = sessions
        self.session = np.array([number for number, _, _ in steps], np.int64)
        self.is_landing = np.array([length == 1 for _, _, length in steps], bool)
        self.next = np.array([past.pages[length] for _, past, length in steps], np.int64)
        # For each wanted page, in their order: how many views lay between this step and it.
        self.detours = [
            {page: past.pages.index(page, length) - length for page in past.wanted_after(length, pages)}
            for _, past, length in steps
        ]
        self.could_help = np.array(list(map(bool, self.detours)), bool)

    def replay(
        self, strategy: Strategy, model: Model, rules: Rules, size: int, session_done: Callable[[int], None]
    ) -> Answers:
        shown, pools = [], []
        for number, past in enumerate(self.sessions, 1):
            own = boxes(strategy, model, rules, past, size, len(past.pages) - 1)
            shown += own
            pools += [tips(strategy, model, rules, trail_at(past, n + 1, own), POOL) for n in range(len(own))]
            session_done(number)
        return Answers(_padded(shown, size), _padded(pools, POOL))


def _padded(lists: list[list[int]], width: int) -> Ints:
    return np.array([pages + [NOWHERE] * (width - len(pages)) for pages in lists], np.int64)
