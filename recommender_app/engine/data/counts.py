"""What sessions say about pages. All counts are whole numbers, so those of shards add up exactly."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from recommender_app.engine.arrays import Bools, Floats, Ints, starts_of
from recommender_app.engine.data.exposure import Exposure
from recommender_app.engine.data.matrices import row_numbers, summed, to_rows, without_diagonal
from recommender_app.engine.data.sessions import CLICKS_PER_FIND, Sessions
from recommender_app.engine.data.summable import Summable
from recommender_app.engine.model import Usage

DAY = 86_400_000
SHORTEST_HALF_LIFE = 7 * DAY
NEWEST_WEIGHT = 12  # the oldest views weigh 1
TREND_HALVINGS = 16  # in one half-life
CLICKED_AS_NEXT = 0.5  # a click brings a page forward, so it may not have been the next one


class Period(NamedTuple):
    """The span of the views."""

    oldest: int
    newest: int

    def freshness(self, times: Ints) -> Floats:
        half_life = max((self.newest - self.oldest) / 2, SHORTEST_HALF_LIFE)
        freshness: Floats = np.exp2(np.minimum(times - self.newest, 0) / half_life)
        return freshness


@dataclass(frozen=True)
class Movement(Summable):
    """Where visitors went. Recent views weigh more. Views that a tip led to are kept apart, as "clicked"."""

    follows: csr_array
    later: csr_array  # also weighted by nearness
    any_later: csr_array
    clicked_follows: csr_array
    clicked_later: csr_array
    clicked_any_later: csr_array
    views: Ints  # by page, without weights
    opened: Ints  # with weights, as are the rest
    unaided: Ints  # not through our box
    found: Ints  # the same, until clicks are credited
    lately: Ints  # the same, fading much faster
    clicked_lately: Ints
    begins: Ints
    ends: Ints

    @classmethod
    def of(cls, sessions: Sessions, size: int, period: Period) -> Self:
        pages, unaided = sessions.pages, sessions.is_unaided()
        freshness = period.freshness(sessions.times)
        weights = np.rint(1 + (NEWEST_WEIGHT - 1) * freshness).astype(np.int32)
        fading = np.rint(2**20 * freshness**TREND_HALVINGS)
        steps = np.setdiff1d(np.arange(len(pages)), sessions.starts, assume_unique=True)

        path, before = np.flatnonzero(unaided), starts_of(unaided)

        def pairs(views: Bools) -> tuple[csr_array, csr_array, csr_array]:
            sources, targets, near = sessions.leads(size, views)
            ends, after = (pages[sources], pages[targets]), steps[views[steps]]
            return (
                summed(pages[path[before[after] - 1]], pages[after], weights[after], (size, size)),
                summed(*ends, weights[sources] * near, (size, size)),
                summed(*ends, weights[sources], (size, size)),
            )

        def total(views: Ints, weights: Ints | Floats = weights) -> Ints:
            return np.bincount(pages[views], weights[views], size).astype(np.int64)

        return cls(
            *pairs(unaided),
            *pairs(~unaided),
            views=np.bincount(pages, minlength=size),
            opened=total(np.arange(len(pages))),
            unaided=total(path),
            found=total(path),
            lately=total(path, fading),
            clicked_lately=total(np.flatnonzero(~unaided), fading),
            begins=total(sessions.starts[:-1]),
            ends=total(path[before[sessions.starts[1:]] - 1]),
        )

    def with_clicks_credited(self) -> Self:
        """Counts clicked views as found, as far as others went between the same pages by themselves."""
        clicked = self.clicked_any_later
        if not clicked.nnz:
            return self
        credited = clicked.minimum(CLICKS_PER_FIND * self.any_later.multiply(clicked.sign()))
        shares = credited.multiply(clicked.astype(np.float32).power(-1))
        by_page = credited.sum(axis=0) / np.maximum(clicked.sum(axis=0), 1)
        found = self.found + by_page * (self.opened - self.found)
        return replace(
            self,
            follows=self.follows + CLICKED_AS_NEXT * self.clicked_follows.multiply(shares),
            later=self.later.astype(np.float32, copy=False)
            + self.clicked_later.multiply(shares).astype(np.float32),
            any_later=self.any_later + credited,
            found=found,
            lately=self.lately + by_page * self.clicked_lately,
        )


@dataclass(frozen=True)
class Counts(Summable):
    together: csr_array  # sessions that hold both pages; the diagonal has those that hold the one
    movement: Movement
    exposure: Exposure
    clicks: Ints  # the views that a tip led to

    @classmethod
    def of(cls, sessions: Sessions, exposure: Exposure, period: Period) -> Self:
        size, ones = exposure.seen.shape[0], np.ones(len(sessions.pages), np.int32)
        holds = summed(row_numbers(sessions.starts), sessions.pages, ones, (len(sessions), size)).sign()
        together = holds.T.tocsr() @ holds
        together.sort_indices()
        clicks = np.bincount(sessions.pages[sessions.clicked], minlength=size)
        return cls(together, Movement.of(sessions, size, period), exposure, clicks)

    def usage(self) -> Usage:
        sessions = self.together.diagonal().astype(np.int64)
        share = sessions / max(sessions.sum(), 1)
        return Usage(sessions, share, to_rows(without_diagonal(self.together), np.int32))
