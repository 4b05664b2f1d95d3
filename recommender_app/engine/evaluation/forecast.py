"""What a push would do, by replaying recent sessions with and without it."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recommender_app.engine.arrays import Ints
from recommender_app.engine.data.sessions import Past
from recommender_app.engine.evaluation.replay import boxes
from recommender_app.engine.model import Model
from recommender_app.engine.strategies import Rules, Strategy

MOST_STEPS = 6000
SECONDS_PER_REPLAY = 1.5
BOX = 3
HALVINGS = 12


class Forecast(NamedTuple):
    strength: float
    share: float  # of the boxes
    share_without: float
    hit_rate: float | None  # None if no tip could have helped in any session
    hit_rate_without: float | None
    boxes: int


class Forecaster:
    def __init__(
        self, strategy: Strategy, model: Model, rules: Rules, page: int, sessions: Iterable[Past]
    ) -> None:
        self.strategy, self.model, self.page = strategy, model, page
        self.rules = replace(rules, pushes={other: by for other, by in rules.pushes.items() if other != page})
        self.sessions: list[Past] = []
        deadline, counts, steps = time.monotonic() + SECONDS_PER_REPLAY, [], 0
        for past in sessions:
            self.sessions.append(past)
            counts.append(self._counts(past, self.rules))
            steps += len(past.pages)
            if steps >= MOST_STEPS or time.monotonic() > deadline:
                break
        self.without = np.array(counts)

    def at(self, strength: float) -> Forecast:
        (made, holding, counted, hits), before = self._replay(strength).sum(axis=0), self.without.sum(axis=0)
        rate, rate_without = (hits / counted, before[3] / counted) if counted else (None, None)
        return Forecast(
            strength, holding / max(made, 1), before[1] / max(before[0], 1), rate, rate_without, int(made)
        )

    def for_share(self, share: float, weakest: float, strongest: float) -> Forecast:
        """The strength that comes closest. Only sessions in which the bounds differ are replayed again."""
        low, high = self.without, self._replay(strongest)
        for _ in range(HALVINGS):
            # Halfway by ratio among the weak pushes, and by difference among the strong ones.
            middle = (weakest * strongest) ** 0.5 if strongest > 4 * weakest else (weakest + strongest) / 2
            counts, undecided = low.copy(), np.flatnonzero(low[:, 1] != high[:, 1])
            counts[undecided] = self._replay(middle, undecided)
            if _share(counts) < share:
                low, weakest = counts, middle
            else:
                high, strongest = counts, middle
        closest = weakest if share - _share(low) < _share(high) - share else strongest
        return self.at(float(f"{closest:.3g}"))

    def _replay(self, strength: float, numbers: Ints | None = None) -> Ints:
        rules = replace(self.rules, pushes={**self.rules.pushes, self.page: strength})
        sessions = self.sessions if numbers is None else [self.sessions[number] for number in numbers]
        return np.array([self._counts(past, rules) for past in sessions], np.int64).reshape(-1, 4)

    def _counts(self, past: Past, rules: Rules) -> tuple[int, int, int, int]:
        """Boxes, those that hold the page, steps at which a tip could have helped, and hits."""
        shown = boxes(self.strategy, self.model, rules, past, BOX, len(past.pages))
        wanted = [past.wanted_after(length, self.model.pages) for length in range(1, len(shown))]
        hits = sum(not set(box).isdisjoint(pages) for box, pages in zip(shown, wanted, strict=False))
        return sum(map(bool, shown)), sum(self.page in box for box in shown), sum(map(bool, wanted)), hits


def _share(counts: Ints) -> float:
    return float(counts[:, 1].sum() / max(counts[:, 0].sum(), 1))
