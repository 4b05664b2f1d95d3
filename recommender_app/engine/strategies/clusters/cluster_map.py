"""The map of typical paths, as the model stores it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender_app.engine.arrays import Ints
from recommender_app.engine.model import NOWHERE
from recommender_app.engine.strategies.clusters.behaviour import BEHAVIOUR_STEPS, Behaviours


@dataclass(frozen=True)
class ClusterMap:
    """The largest cluster comes first."""

    winners: Ints  # how many sessions each neuron of the map wins
    positions: Ints  # the row and column of each cluster's neuron
    centroids: Behaviours
    sessions: Ints  # how many sessions are nearest to each centroid

    @classmethod
    def unbuilt(cls) -> Self:
        shape = (0, BEHAVIOUR_STEPS)
        centroids = Behaviours(np.zeros(shape, np.int32), np.zeros(shape, np.float32))
        return cls(np.zeros((0, 0), np.int64), np.zeros((0, 2), np.int64), centroids, np.zeros(0, np.int64))

    @property
    def is_built(self) -> bool:
        """A built map may still have no clusters."""
        return self.winners.size > 0


@dataclass(frozen=True)
class ClusterArrays:
    sample: Behaviours  # what the map is trained on, newest first
    map: ClusterMap

    def sessions_along(self, cluster: int) -> list[int]:
        """For each step of a cluster's path: the sessions that took exactly that path up to there."""
        path = self.map.centroids.pages[cluster]
        steps = path != NOWHERE
        is_on_path = np.logical_and.accumulate(self.sample.pages[:, steps] == path[steps], axis=1)
        counts: list[int] = is_on_path.sum(axis=0).tolist()
        return counts
