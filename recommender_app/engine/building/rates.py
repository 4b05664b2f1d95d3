"""Smoothed rates between pages, from which `blend` gets its candidates and its evidence."""

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack, vstack

from recommender_app.engine.arrays import Floats, Ints
from recommender_app.engine.building.content import Content
from recommender_app.engine.building.counts import Movement
from recommender_app.engine.building.matrices import divided, from_lists, largest_per_row, shares
from recommender_app.engine.building.sessions import NEAREST_WEIGHT
from recommender_app.engine.evidence import PAGE, to_words

SMOOTHING = 10  # in views: a page with few of them makes weak claims
# A trained network does better with more of it, but the built-in weights do not. So it grows with the views.
FURTHER_SMOOTHING = 50
VIEWS_FOR_HALF_OF_IT = 5000
POPULAR_CANDIDATES = 64
# Evidence is log(1 + rate * scale), so a rate well below 1 / scale reads as none.
RATE_SCALE = 300
SCALES = {"similar": 20, "links_here": 3, "linked_from_next": 30, "leads_here": 100}
# Only for choosing the candidates. How much each counts after that is learned.
CANDIDATE_WEIGHTS = {
    "later": 1.3,
    "any_later": 0.3,
    "earlier": 0.2,
    "two_hops": 0.3,
    "three_hops": 0.3,
    "after_next": 0.5,
    "similar": 0.02,
    "after_similar": 0.3,
    "like_later": 0.05,
    "after_sibling": 0.2,
    "linked_alongside": 0.05,
}


class Rates:
    """Products of matrices use only each row's strongest entries, so that they stay sparse."""

    def __init__(self, movement: Movement, content: Content) -> None:
        self.movement, self.content = movement, content
        views = int(movement.views.sum())
        # The weight of an average view, to turn weighted counts back into views.
        self.unit = float(max(movement.opened.sum(), 1) / max(views, 1))
        further = FURTHER_SMOOTHING * views / (views + VIEWS_FOR_HALF_OF_IT)
        self.weight = movement.opened + (SMOOTHING + further) * self.unit
        found = movement.found / self.unit + 0.3
        self.popularity = found / found.sum()
        self.earlier = movement.later.T.tocsr()
        self.any_earlier = movement.any_later.T.tocsr()

        # Until views say otherwise, a reader follows a link, and more likely one to a popular page.
        guessed = shares(content.links.multiply(np.sqrt(self.popularity)).tocsr()) * (SMOOTHING * self.unit)
        self.next = largest_per_row(shares((movement.follows + guessed).tocsr(), self.unit / 2), 30)
        self.later = largest_per_row(divided(movement.later, self.weight * NEAREST_WEIGHT), 40)
        self.previous = largest_per_row(shares(movement.follows.T.tocsr(), self.unit), 15)
        self.similar = largest_per_row(content.similar, 15)
        self.links = largest_per_row(content.links, 100)
        self.link_shares = largest_per_row(shares(content.links), 40)
        self.links_here = content.links.T.tocsr()
        self.popular = self._popular_by_group()

    def of(self, pages: Ints) -> dict[str, csr_array]:
        """A row for each of these pages, for each kind of evidence."""
        weight, next_pages = self.weight[pages], self.next[pages]
        two_hops = next_pages @ self.next
        rates = {
            "follows": divided(self.movement.follows[pages], weight),
            "later": divided(self.movement.later[pages], weight * NEAREST_WEIGHT),
            "any_later": divided(self.movement.any_later[pages], weight),
            "earlier": divided(self.earlier[pages], weight * NEAREST_WEIGHT),
            "leads_here": self.any_earlier[pages].multiply((1 / self.weight).astype(np.float32)).tocsr(),
            "two_hops": two_hops,
            "three_hops": largest_per_row(two_hops, 30) @ self.next,
            "after_next": next_pages @ self.later,
            "after_sibling": self.previous[pages] @ self.later,
            "similar": self.content.similar[pages],
            "after_similar": shares(self.similar[pages], 0.1) @ self.later,
            "like_later": self.later[pages] @ self.similar,
            "linked_from_next": next_pages @ self.links,
            "links_here": self.links_here[pages],
            "linked_alongside": shares(largest_per_row(self.links_here[pages], 30)) @ self.link_shares,
        }
        # One product adds all rows up, which is much faster than adding the matrices in turn.
        parts = [rates[name] * np.float32(weight) for name, weight in CANDIDATE_WEIGHTS.items()]
        parts.append(self.popular[self.content.groups[pages]])
        adder = hstack([eye_array(len(pages), dtype=np.float32)] * len(parts), format="csr")
        return rates | {"overall": adder @ vstack(parts, format="csr")}

    def overlap(self, pages: Ints) -> tuple[csr_array, csr_array]:
        """The sessions that hold both pages, and their share of those that hold the other page."""
        both = (self.movement.any_later[pages] + self.any_earlier[pages]).astype(np.float32)
        weight = self.movement.opened + SMOOTHING * self.unit
        return both, both.multiply((1 / weight).astype(np.float32)).tocsr()

    def page_words(self) -> Ints:
        movement, views = self.movement, self.movement.found / self.unit
        lately = movement.lately * (views.sum() / max(movement.lately.sum(), 1))
        opened = movement.opened / self.unit + 1
        values: dict[str, Floats] = {
            "views": views,
            "popularity": self.popularity * len(views) * 10,
            "trend": 10 * (lately + 1) / (views + 1),
            "ends": 100 * (movement.ends / self.unit + 0.2) / opened,
            "begins": 100 * (movement.begins / self.unit + 0.2) / opened,
            "links_in": np.diff(self.links_here.indptr),
            "links_out": np.diff(self.content.links.indptr),
        }
        return to_words(PAGE, values)

    def _popular_by_group(self) -> csr_array:
        groups = self.content.groups
        order = np.argsort(-self.popularity, kind="stable")
        tops = [order[groups[order] == group][:POPULAR_CANDIDATES] for group in range(groups.max() + 1)]
        return from_lists(tops, len(groups)).multiply((0.1 * self.popularity).astype(np.float32)).tocsr()
