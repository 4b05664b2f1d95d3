"""The small network that turns evidence into interest. `ranker_training` fits it."""

from dataclasses import dataclass

import numpy as np

from recommender_app.engine.arrays import Floats


@dataclass(frozen=True)
class Ranker:
    first: Floats  # a row for each column of the evidence, a column for each hidden unit
    floor: Floats  # the least that each unit gives. The last has none, so it is linear
    second: Floats

    def interest(self, evidence: Floats) -> Floats:
        """The logarithm of each candidate's chance of being wanted, up to a constant."""
        scores: Floats = np.maximum(evidence.dot(self.first), self.floor).dot(self.second)
        return scores
