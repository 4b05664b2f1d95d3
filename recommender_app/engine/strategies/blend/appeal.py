"""How inviting each page is as a tip. Only clicks can tell, and only of tips that visitors get to see."""

import random
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from recommender_app.engine.arrays import Floats, Ints
from recommender_app.engine.data.sessions import CLICKS_PER_FIND
from recommender_app.engine.strategies.base import Trail

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from recommender_app.engine.data.exposure import Exposure

# A tip has its full chance of a click with a visitor who goes on to its page, and this much with any other.
PASSING_CHANCE = 0.02
ROUNDS = 8  # of fitting slots and pages in turn, since the better pages stand in the better slots
FEWEST_CLICKS = 100  # with fewer, nothing is learned and so nothing is explored
CLICKS_FOR_HALF_SAY = 10  # of one page, on how much pages differ
MOST_VARIANCE = 1.0
LEAST_UPTAKE = 0.25  # of the average tip's in the same slots
EXPLORE_ONE_IN = 21  # boxes. Odd, so that it does not fall in step with the turns of new pages
RUNNERS_UP = 6


@dataclass(frozen=True)
class Appeal:
    lift: Floats  # what is added to each page's interest: 0 for an average page, and for one never shown
    doubt: Floats  # 1 for a page that was never shown, and less the more is known. Empty without clicks

    @classmethod
    def of(cls, exposure: "Exposure") -> Self:
        """Clicks over expected clicks, drawn towards 1 by a gamma prior that is fitted to all pages."""
        clicks, by_slot = exposure.clicked.sum(axis=1), exposure.clicked.sum(axis=0)
        if clicks.sum() < FEWEST_CLICKS:
            return cls(np.zeros(len(clicks), np.float32), np.zeros(0, np.float32))
        chances = _chances(exposure)
        appeal: Floats = np.ones(len(clicks))
        for _ in range(ROUNDS):
            expected = _expected_clicks(chances, by_slot, appeal)
            variance = _variance(clicks, expected)
            appeal = (1 + variance * clicks) / (1 + variance * expected)
        lift = np.log(appeal * _uptake(exposure))
        return cls(lift.astype(np.float32), ((1 + expected) ** -0.5).astype(np.float32))

    def is_time_to_explore(self, trail: Trail) -> bool:
        return trail.may_explore and len(self.doubt) > 0 and trail.lot % EXPLORE_ONE_IN == 0

    def to_try(self, runners_up: list[int], trail: Trail) -> int:
        """One of these pages by lot. The less is known of a page, the better its chance."""
        doubts = self.doubt.take(runners_up, mode="clip").tolist()
        return random.Random(trail.lot).choices(runners_up, doubts)[0]


def _uptake(exposure: "Exposure") -> Floats:
    """Below 1 for a tip that was seen often and that hardly anyone went to, however well its text fits."""
    by_slot = exposure.opened.sum(axis=0) / np.maximum(exposure.seen.sum(axis=0), 1)
    least = LEAST_UPTAKE * (exposure.seen @ by_slot)
    return np.asarray(np.minimum((exposure.opened.sum(axis=1) + 1) / (least + 1), 1))


def _chances(exposure: "Exposure") -> "csr_array":
    """The seen tips, each weighted by how wanted its page was there."""
    found = exposure.opened - exposure.clicked
    # Where pages are hardly found without their tips, a click shows appeal and not that a page was sought.
    wanted = found + min(1, CLICKS_PER_FIND * found.sum() / exposure.clicked.sum()) * exposure.clicked
    return wanted + PASSING_CHANCE * (exposure.seen - wanted)


def _expected_clicks(chances: "csr_array", clicks_by_slot: Ints, appeal: Floats) -> Floats:
    """What a page of average appeal would have got in each page's place."""
    rates = clicks_by_slot / np.maximum(appeal @ chances, 1e-9)
    expected: Floats = chances @ rates
    return expected


def _variance(clicks: Ints, expected: Floats) -> float:
    """How much appeal differs between pages, beyond what chance explains: the method of moments."""
    weights = (expected + CLICKS_FOR_HALF_SAY) ** -2
    excess = weights @ ((clicks - expected) ** 2 - clicks)
    return float(np.clip(excess / (weights @ expected**2), 0, MOST_VARIANCE))
