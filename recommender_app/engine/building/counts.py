"""What sessions say about pages. The counts of separate sessions add up."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender_app.engine.building.matrices import row_numbers, summed, to_rows, without_diagonal
from recommender_app.engine.building.sessions import Sessions
from recommender_app.engine.model import Usage


@dataclass(frozen=True)
class Counts:
    together: csr_array  # sessions that hold both pages; the diagonal has those that hold the one

    @classmethod
    def of(cls, sessions: Sessions, size: int) -> "Counts":
        ones = np.ones(len(sessions.pages), np.int32)
        holds = summed(row_numbers(sessions.starts), sessions.pages, ones, (len(sessions), size)).sign()
        return cls(holds.T.tocsr() @ holds)

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.together + other.together)

    def usage(self) -> Usage:
        sessions = self.together.diagonal().astype(np.int64)
        share = sessions / max(sessions.sum(), 1)
        return Usage(sessions, share, to_rows(without_diagonal(self.together), np.int32))
