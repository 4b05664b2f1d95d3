"""Velásquez and Palade, "Testing online navigation recommendations in a web site"."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from recommender_app.engine.arrays import best
from recommender_app.engine.model import NOWHERE, Model
from recommender_app.engine.strategies.base import Pick, Rules, Strategy, Trail, Why
from recommender_app.engine.strategies.clusters.behaviour import (
    BEHAVIOUR_STEPS,
    Behaviours,
    behaviours_of,
    similarity,
    with_shares,
)
from recommender_app.engine.strategies.clusters.cluster_map import ClusterArrays, ClusterMap
from recommender_app.engine.strategies.clusters.sample import training_sample

if TYPE_CHECKING:
    from recommender_app.engine.data.site import SiteData

CLOSEST_OTHER = 0.999  # keeps the expected page ahead of pages with the very same text


@dataclass(frozen=True)
class Clusters(Strategy):
    """The pages closest in text to the one that comes next in the nearest centroid."""

    name = "clusters"
    is_slow = True
    may_say_more_later = True

    delta: int = 2

    def __post_init__(self) -> None:
        if not isinstance(self.delta, int) or not 0 <= self.delta < BEHAVIOUR_STEPS - 1:
            raise ValueError(
                f"delta must be a whole number from 0 to {BEHAVIOUR_STEPS - 2}, not {self.delta!r}."
            )

    def fit(self, site: "SiteData") -> ClusterArrays:
        return ClusterArrays(training_sample(site.recent), ClusterMap.unbuilt())

    def finish(self, model: Model) -> ClusterArrays:
        from recommender_app.engine.strategies.clusters.peaks import trained_map

        sample = self.arrays(model).sample
        return ClusterArrays(sample, trained_map(sample, model.similar))

    def is_ready(self, model: Model) -> bool:
        return self.arrays(model).map.is_built

    def arrays(self, model: Model) -> ClusterArrays:
        return model.arrays_as(self.name, ClusterArrays)

    def recommend(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        built = len(model.built.pages)
        expected = self.expected_page(model, trail.before(built)) if trail.current < built else NOWHERE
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
        centroids = self.arrays(model).map.centroids
        longer = centroids.take(np.flatnonzero(centroids.lengths > steps))
        if not len(longer):
            return NOWHERE
        beginnings = with_shares(longer.pages[:, :steps], longer.shares[:, :steps])
        similarities = similarity(_behaviour(trail), beginnings, model.similar)[0]
        return int(longer.pages[similarities.argmax(), steps]) if similarities.any() else NOWHERE


def _behaviour(trail: Trail) -> Behaviours:
    stays = [trail.times[step] - trail.times[step - 1] for step in range(1, len(trail.pages))]
    return behaviours_of(np.array([trail.pages], np.int32), np.array([[*stays, np.nan]]))
