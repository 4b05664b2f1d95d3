"""The evidence on a candidate: each definition here is a column of the matrix that the ranker reads.

To add a column, add one entry to PAIR, CONTEXT, PAGE or TRAIL, and rebuild. A model holds the names of its
own columns, so the live one serves meanwhile. To remove or rename an entry of TRAIL, also raise
`storage.FORMAT`.

The first three kinds are worked out at the rebuild. They give values of 0 or more, and the column holds
log(1 + value). A TRAIL feature runs in the visitor's request, and the column holds its value as it is.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from recommender_app.engine.arrays import Floats, Ints
from recommender_app.engine.strategies.base import Why

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from recommender_app.engine.strategies.blend.candidates import Step
    from recommender_app.engine.strategies.blend.rates import Rates

EARLIER = ("previous", "before", "first")  # the pages of the trail that speak, besides the current one
OVERALL = "overall"
CLOSENESS_STEPS = 10  # each costs a request a look-up, and an older page would count for under a fifth
FADING = 0.85 ** np.arange(CLOSENESS_STEPS, dtype=np.float32)[:, None]  # with each step back


@dataclass(frozen=True)
class Pair:
    """What one page says about others. Its columns: "current.NAME", and one for each of EARLIER if asked."""

    rate: Callable[[Rates, Ints], csr_array]  # a row for each of these pages, a column for every page
    scale: float = 300  # the value is rate * scale, so a rate well below 1 / scale reads as none
    proposes: float = 0  # its weight in OVERALL, the sum by which a page's candidates are chosen
    from_earlier: bool = False


PAIR: dict[str, Pair] = {
    "follows": Pair(lambda r, pages: r.per_view(r.movement.follows, pages), from_earlier=True),
    "later": Pair(lambda r, pages: r.per_view(r.later_by_nearness, pages), proposes=1.3, from_earlier=True),
    "earlier": Pair(
        lambda r, pages: r.per_view(r.earlier_by_nearness, pages), proposes=0.2, from_earlier=True
    ),
    "leads_here": Pair(lambda r, pages: r.per_view_of_other(r.any_earlier, pages), 100, from_earlier=True),
    "after_next": Pair(lambda r, pages: r.next[pages] @ r.later, proposes=0.5, from_earlier=True),
    "similar": Pair(lambda r, pages: r.content.similar[pages], 20, proposes=0.02, from_earlier=True),
    "affinity": Pair(lambda r, pages: r.content.affinity[pages], proposes=0.02),
    "after_sibling": Pair(lambda r, pages: r.previous[pages] @ r.later, proposes=0.2, from_earlier=True),
    "any_later": Pair(lambda r, pages: r.per_view(r.movement.any_later, pages), proposes=0.3),
    "repeatedly": Pair(lambda r, pages: r.per_view(r.later_repeatedly, pages)),
    "two_hops": Pair(lambda r, pages: r.next[pages] @ r.next, proposes=0.3),
    "three_hops": Pair(lambda r, pages: r.likeliest_two_hops(pages) @ r.next, proposes=0.3),
    "after_similar": Pair(lambda r, pages: r.similar_shares[pages] @ r.later, proposes=0.3),
    "like_later": Pair(lambda r, pages: r.later[pages] @ r.similar, proposes=0.05),
    "linked_from_next": Pair(lambda r, pages: r.next[pages] @ r.links, 30),
    "links_here": Pair(lambda r, pages: r.links_here[pages], 3),
    "linked_alongside": Pair(lambda r, pages: r.link_sources[pages] @ r.link_shares, proposes=0.05),
}

# What came later after the current page together with one of EARLIER: "with_previous.NAME" and so on. From
# how often the candidate did, and how often that pair of pages was seen.
CONTEXT: dict[str, Callable[[Floats, Ints], Floats | Ints]] = {
    "count": lambda count, seen: 3 * count,
    "rate": lambda count, seen: 50 * count / (seen + 2),
    "seen": lambda count, seen: seen,
}

# A value for every page: "page.NAME" is the candidate's, and "current_page.NAME" the current page's.
PAGE: dict[str, Callable[[Rates], Floats | Ints]] = {
    "views": lambda r: r.found,
    "popularity": lambda r: 10 * r.popularity * len(r.popularity),
    "trend": lambda r: 10 * (r.found_lately + 1) / (r.found + 1),
    "ends": lambda r: 100 * r.share_of_views(r.movement.ends),
    "begins": lambda r: 100 * r.share_of_views(r.movement.begins),
    "is_recent": lambda r: 100 / (1 + r.ages / 7),
    "age": lambda r: np.nan_to_num(r.ages / 7, posinf=0),
    "links_in": lambda r: np.diff(r.links_here.indptr),
    "links_out": lambda r: np.diff(r.content.links.indptr),
}


def closeness(step: Step) -> Floats | float:
    """How strongly the earlier pages of the trail together point at each candidate."""
    back, close = step.trail[-2::-1][:CLOSENESS_STEPS], step.tables.close
    if not back:
        return 0
    rows = step.candidates.rows_of(close.pages.take(back, 0).ravel())
    weights = close.values.take(back, 0) * FADING[: len(back)]
    return np.log1p(np.bincount(rows, weights.ravel(), len(step.candidates.pages)))


# A value for each candidate, or one for all: "trail.NAME".
TRAIL: dict[str, Callable[[Step], Any]] = {
    "like_current": lambda step: step.likeness(0),
    "like_previous": lambda step: step.likeness(1),
    "like_before": lambda step: step.likeness(2),
    "like_first": lambda step: step.likeness(3),
    "closeness": closeness,
    "length": lambda step: math.log1p(len(step.trail)),
    "is_landing": lambda step: len(step.trail) == 1,
}

# The ranker starts from a mix of these two, and what it learns is added. With few views the first counts
# most, so that one visitor's path cannot overrule the text.
WEIGHTS_WITHOUT_VIEWS = {
    "current.affinity": 1.0,
    "current.repeatedly": 1.3,
    "current.linked_from_next": 0.02,
    "trail.closeness": 0.25,
    "trail.like_current": 0.05,
    "trail.like_previous": 0.2,
}
WEIGHTS_WITH_VIEWS = {
    "current.later": 0.5,
    "current.overall": 0.4,
    "current.affinity": 0.2,
    "current.similar": 0.3,
    "current.linked_from_next": 0.2,
    "current.links_here": 0.1,
    "with_previous.rate": 0.2,
    "trail.closeness": 0.25,
    "trail.like_current": 0.5,
    "trail.like_previous": 0.2,
    "page.popularity": 0.1,
    "page.links_in": 0.1,
}


class Reason(NamedTuple):
    weight: float
    why: Why
    step: int | None = None  # the page of the trail that it names


# The columns that a reader can be told about. A tip's reason is the one with the highest weighted value.
REASONS = {
    "page.popularity": Reason(0.25, Why.POPULAR),
    "current.later": Reason(1.0, Why.READ_AFTER, -1),
    "current.earlier": Reason(0.7, Why.READ_WITH, -1),
    "current.similar": Reason(0.9, Why.SIMILAR),
    "current.after_next": Reason(0.6, Why.INTEREST),
    "current.linked_from_next": Reason(0.4, Why.LINKED_NEARBY),
    "current.links_here": Reason(0.6, Why.LINKED_NEARBY),
    "previous.later": Reason(0.85, Why.READ_AFTER, -2),
    "trail.closeness": Reason(0.6, Why.INTEREST),
}
NO_REASON = Reason(0, Why.VARIETY)


def names_by_part() -> dict[str, list[str]]:
    """The columns of the evidence, in order. A column's full name is "PART.NAME"."""
    from_earlier = [name for name, pair in PAIR.items() if pair.from_earlier]
    return {
        "current": [OVERALL, *PAIR],
        **{step: [OVERALL, *from_earlier] for step in EARLIER},
        **{f"with_{step}": list(CONTEXT) for step in EARLIER},
        "page": list(PAGE),
        "current_page": list(PAGE),
        "trail": list(TRAIL),
    }
