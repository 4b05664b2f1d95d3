"""What sessions say about pages. All counts are whole numbers, so those of shards add up exactly."""

from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from recommender_app.engine.arrays import Floats, Ints
from recommender_app.engine.data.matrices import row_numbers, summed, to_rows, without_diagonal
from recommender_app.engine.data.sessions import Sessions
from recommender_app.engine.model import Usage

DAY = 86_400_000
SHORTEST_HALF_LIFE = 7 * DAY
NEWEST_WEIGHT = 12  # the oldest views weigh 1
TREND_HALVINGS = 16  # in one half-life


class Period(NamedTuple):
    """The span of the views."""

    oldest: int
    newest: int

    def freshness(self, times: Ints) -> Floats:
        half_life = max((self.newest - self.oldest) / 2, SHORTEST_HALF_LIFE)
        freshness: Floats = np.exp2(np.minimum(times - self.newest, 0) / half_life)
        return freshness


class Summable:
    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))  # type: ignore[arg-type]

    def __sub__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, f.name) - getattr(other, f.name) for f in fields(self)))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Movement(Summable):
    """Where visitors went by themselves. Recent views weigh more."""

    follows: csr_array
    later: csr_array  # also weighted by nearness
    any_later: csr_array
    views: Ints  # by page, without weights
    opened: Ints  # with weights, as are the rest
    found: Ints  # not through our box
    lately: Ints  # the same, fading much faster
    begins: Ints
    ends: Ints

    @classmethod
    def of(cls, sessions: Sessions, size: int, period: Period) -> Self:
        pages, unaided = sessions.pages, ~sessions.clicked
        freshness = period.freshness(sessions.times)
        weights = np.rint(1 + (NEWEST_WEIGHT - 1) * freshness).astype(np.int32)
        sources, targets, near = sessions.leads(size)
        steps = np.setdiff1d(np.flatnonzero(unaided), sessions.starts, assume_unique=True)

        def total(views: Ints, weights: Ints | Floats = weights) -> Ints:
            return np.bincount(pages[views], weights[views], size).astype(np.int64)

        return cls(
            follows=summed(pages[steps - 1], pages[steps], weights[steps], (size, size)),
            later=summed(pages[sources], pages[targets], weights[sources] * near, (size, size)),
            any_later=summed(pages[sources], pages[targets], weights[sources], (size, size)),
            views=np.bincount(pages, minlength=size),
            opened=total(np.arange(len(pages))),
            found=total(np.flatnonzero(unaided)),
            lately=total(np.flatnonzero(unaided), np.rint(2**20 * freshness**TREND_HALVINGS)),
            begins=total(sessions.starts[:-1]),
            ends=total(sessions.starts[1:] - 1),
        )


@dataclass(frozen=True)
class Counts(Summable):
    together: csr_array  # sessions that hold both pages; the diagonal has those that hold the one
    movement: Movement
    shown: Ints  # how often each page was a tip
    clicks: Ints

    @classmethod
    def of(cls, sessions: Sessions, shown: Ints, period: Period) -> Self:
        size, ones = len(shown), np.ones(len(sessions.pages), np.int32)
        holds = summed(row_numbers(sessions.starts), sessions.pages, ones, (len(sessions), size)).sign()
        together = holds.T.tocsr() @ holds
        together.sort_indices()
        clicks = np.bincount(sessions.pages[sessions.clicked], minlength=size)
        return cls(together, Movement.of(sessions, size, period), shown, clicks)

    def usage(self) -> Usage:
        sessions = self.together.diagonal().astype(np.int64)
        share = sessions / max(sessions.sum(), 1)
        return Usage(sessions, share, to_rows(without_diagonal(self.together), np.int32))
