"""Stored views, put in order and cut into sessions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender_app.engine.arrays import Bools, Ints
from recommender_app.engine.model import NOWHERE, SESSION_GAP

# Pairs grow with the square of a session's length, so a longer one counts as several.
LONGEST_SESSION = 100


@dataclass(frozen=True)
class Sessions:
    starts: Ints
    pages: Ints
    times: Ints  # milliseconds
    clicked: Bools

    @classmethod
    def cut(cls, session_ids: Ints, times: Ints, pages: Ints, clicked: Bools) -> Self:
        """Takes views in any order. Merges reloads, and drops views of pages that are not in the model."""
        order = np.lexsort((pages, times, session_ids))
        order = order[pages[order] != NOWHERE]
        opens = np.ones(len(order), bool)
        opens[1:] = (np.diff(session_ids[order]) != 0) | (np.diff(times[order]) > SESSION_GAP * 1000)
        moved = opens.copy()
        moved[1:] |= np.diff(pages[order]) != 0
        order, opens = order[moved], opens[moved]
        place = np.arange(len(order))
        place_in_session = place - np.maximum.accumulate(place * opens)
        starts = np.append(np.flatnonzero(place_in_session % LONGEST_SESSION == 0), len(order))
        return cls(starts, pages[order], times[order], clicked[order])

    def __len__(self) -> int:
        return len(self.starts) - 1
