"""Smoothed rates between pages, from which `blend` gets its candidates and its evidence."""

import numpy as np
from scipy.sparse import csr_array

from recommender_app.engine.arrays import Floats, Ints
from recommender_app.engine.cards import NO_DATE
from recommender_app.engine.data.content import Content
from recommender_app.engine.data.counts import NEWEST_WEIGHT, Movement
from recommender_app.engine.data.matrices import (
    divided,
    from_lists,
    largest_per_row,
    only,
    shares,
    with_values,
)
from recommender_app.engine.data.sessions import NEAREST_WEIGHT

SMOOTHING = 10  # in views: a page with few of them makes weak claims
# A trained network does better with more of it, but the built-in weights do not. So it grows with the views.
FURTHER_SMOOTHING = 50
VIEWS_FOR_HALF_OF_IT = 5000
POPULAR_CANDIDATES = 64
CHANCE_VISITORS = 1.5  # so many may go from any page to any other


class Rates:
    """What the definitions in `features` are made of. Each matrix has a row and a column for every page.

    Those that are multiplied keep only each row's strongest entries, so that the products stay sparse.
    """

    def __init__(self, movement: Movement, content: Content) -> None:
        self.movement, self.content = movement, content
        views = int(movement.views.sum())
        # The weight of an average view, to turn weighted counts back into views.
        self.unit = float(max(movement.opened.sum(), 1) / max(views, 1))
        further = FURTHER_SMOOTHING * views / (views + VIEWS_FOR_HALF_OF_IT)
        self.weight = movement.unaided + (SMOOTHING + further) * self.unit
        self.found = movement.found / self.unit  # in views
        self.found_lately = movement.lately * (self.found.sum() / max(movement.lately.sum(), 1))
        self.popularity = (self.found + 0.3) / (self.found + 0.3).sum()
        # In days before the newest page. A page without a date is infinitely old.
        self.ages = np.where(content.dates == NO_DATE, np.inf, content.dates.max() - content.dates)
        self.later_by_nearness = divided(movement.later, np.full(len(self.found), NEAREST_WEIGHT))
        self.earlier_by_nearness = self.later_by_nearness.T.tocsr()
        beyond_chance = movement.any_later.data - CHANCE_VISITORS * NEWEST_WEIGHT
        self.later_repeatedly = only(with_values(movement.any_later, beyond_chance), beyond_chance > 0)
        self.any_earlier = movement.any_later.T.tocsr()

        # Until views say otherwise, a reader follows a link, and more likely one to a popular page.
        guessed = shares(content.links.multiply(np.sqrt(self.popularity)).tocsr()) * (SMOOTHING * self.unit)
        self.next = largest_per_row(shares((movement.follows + guessed).tocsr(), self.unit / 2), 30)
        self.later = largest_per_row(divided(self.later_by_nearness, self.weight), 40)
        self.previous = largest_per_row(shares(movement.follows.T.tocsr(), self.unit), 15)
        self.similar = largest_per_row(content.similar, 15)
        self.similar_shares = shares(self.similar, 0.1)
        self.links = largest_per_row(content.links, 100)
        self.link_shares = largest_per_row(shares(content.links), 40)
        self.links_here = content.links.T.tocsr()
        self.link_sources = shares(largest_per_row(self.links_here, 30))
        self.popular = self._popular_by_group()

    def per_view(self, counts: csr_array, pages: Ints) -> csr_array:
        """These pages' rows, each divided by its page's smoothed views."""
        return divided(counts[pages], self.weight[pages])

    def per_view_of_other(self, counts: csr_array, pages: Ints) -> csr_array:
        """These pages' rows, with each entry divided by the smoothed views of its column's page."""
        return counts[pages].multiply((1 / self.weight).astype(np.float32)).tocsr()

    def share_of_views(self, counts: Ints) -> Floats:
        return (counts / self.unit + 0.2) / (self.movement.unaided / self.unit + 1)

    def likeliest_two_hops(self, pages: Ints) -> csr_array:
        return largest_per_row(self.next[pages] @ self.next, 30)

    def overlap(self, pages: Ints) -> tuple[csr_array, csr_array]:
        """The sessions that hold both pages, and their share of those that hold the other page."""
        both = (self.movement.any_later[pages] + self.any_earlier[pages]).astype(np.float32)
        weight = self.movement.opened + SMOOTHING * self.unit
        return both, both.multiply((1 / weight).astype(np.float32)).tocsr()

    def _popular_by_group(self) -> csr_array:
        groups = self.content.groups
        order = np.argsort(-self.popularity, kind="stable")
        order = order[~self.content.unfit[order]]
        tops = [order[groups[order] == group][:POPULAR_CANDIDATES] for group in range(groups.max() + 1)]
        return from_lists(tops, len(groups)).multiply((0.1 * self.popularity).astype(np.float32)).tocsr()
