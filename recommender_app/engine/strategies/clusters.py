"""Velásquez and Palade, "Testing online navigation recommendations in a web site"."""

from dataclasses import dataclass

import numpy as np

from recommender_app.engine.arrays import best
from recommender_app.engine.behaviour import behaviours_of, similarity, with_shares
from recommender_app.engine.model import BEHAVIOUR_STEPS, NOWHERE, Behaviours, Model
from recommender_app.engine.strategies.base import Pick, Rules, Trail, Why

CLOSEST_OTHER = 0.999  # keeps the expected page ahead of pages with the very same text


@dataclass(frozen=True)
class Clusters:
    """The pages closest in text to the one that comes next in the nearest centroid."""

    delta: int = 2

    def __post_init__(self) -> None:
        if not isinstance(self.delta, int) or not 0 <= self.delta < BEHAVIOUR_STEPS - 1:
            raise ValueError(
                f"delta must be a whole number from 0 to {BEHAVIOUR_STEPS - 2}, not {self.delta!r}."
            )

    def __call__(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        expected = self.expected_page(model, trail)
        if expected == NOWHERE:
            return []
        scores = rules.pushed(np.zeros(len(model.pages), np.float32))
        neighbours, cosines = model.similar.row(expected)
        scores[neighbours] += np.minimum(cosines, CLOSEST_OTHER)
        scores[expected] += 1
        candidates = np.flatnonzero(scores > 0)
        ranked = best(scores[candidates], rules.unvisited(model, trail)[candidates], count)
        return [rules.pick(page, Why.SAME_PATH) for page in candidates[ranked].tolist()]

    def expected_page(self, model: Model, trail: Trail) -> int:
        """The nearest centroid's next page. NOWHERE is the paper's "no suggestion"."""
        steps = len(trail.pages)
        if not self.delta < steps < BEHAVIOUR_STEPS:
            return NOWHERE
        centroids = model.clusters.centroids
        longer = centroids.take(np.flatnonzero(centroids.lengths > steps))
        if not len(longer):
            return NOWHERE
        beginnings = with_shares(longer.pages[:, :steps], longer.shares[:, :steps])
        similarities = similarity(_behaviour(trail), beginnings, model.similar)[0]
        return int(longer.pages[similarities.argmax(), steps]) if similarities.any() else NOWHERE


def _behaviour(trail: Trail) -> Behaviours:
    stays = [trail.times[step] - trail.times[step - 1] for step in range(1, len(trail.pages))]
    return behaviours_of(np.array([trail.pages], np.int32), np.array([[*stays, np.nan]]))
