"""What every strategy is given and gives back. Pages are indexes into the model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from recommender_app.engine.arrays import Bools, Floats, Ints
from recommender_app.engine.model import LONGEST_TRAIL, MOST_PUSHES, NOWHERE, Model, Pages

if TYPE_CHECKING:
    from recommender_app.engine.data.site import SiteData


class Trail(NamedTuple):
    pages: list[int]  # oldest first; the last is the current page
    times: Sequence[int] = range(0, 30 * LONGEST_TRAIL, 30)  # in seconds, at least one for each page
    # The tips that a step displayed. None stands for the box that the strategy itself would have made.
    shown: Callable[[int], Sequence[int] | None] = lambda step: None
    handed: Sequence[tuple[int, int]] = ()  # pages that the site handed in, and how many views ago


class Why(StrEnum):
    PUSHED = "pushed"
    POPULAR = "popular"
    SIMILAR = "similar"
    INTEREST = "interest"
    VARIETY = "variety"
    READ_AFTER = "read after"
    READ_WITH = "read with"
    LINKED_NEARBY = "linked nearby"
    NEW = "new"
    PINNED = "pinned"
    RELATED = "related"
    HANDED = "handed in"
    SAME_PATH = "same path"


class Pick(NamedTuple):
    page: int
    why: str
    source: int = NOWHERE  # the page of the trail that the reason names


@dataclass(frozen=True, eq=False)
class Rules:
    blocked: Bools
    pushes: Mapping[int, float] = field(default_factory=dict)
    # Each pinned page, with a mask of the pages on which it is pinned.
    pins: Sequence[tuple[int, Bools]] = ()
    related: Mapping[int, Sequence[int]] = field(default_factory=dict)
    unfit: Bools | None = None  # pages that only a pin makes a tip; by default, those of the model
    left_out: Sequence[int] = ()  # of this one box
    menus_open: bool = False  # whether pages that only a site-wide menu links to may be tips
    _unblocked: dict[int, Bools] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def pushed_pages(self) -> list[int]:
        return sorted(self.pushes, key=lambda page: (-self.pushes[page], page))[:MOST_PUSHES]

    @cached_property
    def push_strengths(self) -> Floats:
        return np.array([self.pushes[page] for page in self.pushed_pages])

    def allowed(self, model: Model, current: int) -> Bools:
        """A fresh mask of the pages that may be tips on the current page."""
        unblocked, linked = self.limits(model.pages, current)
        allowed = unblocked.copy()
        allowed.put(linked, False)
        allowed[current] = False
        return allowed

    def unvisited(self, model: Model, trail: Trail) -> Bools:
        """The same, less the pages of the trail."""
        allowed = self.allowed(model, trail.pages[-1])
        allowed.put(trail.pages, False)
        return allowed

    def limits(self, pages: Pages, current: int) -> tuple[Bools, Ints]:
        """A shared mask of the possible tips in this page's group, and the exceptions for this box."""
        group = pages.groups.item(current)
        if group not in self._unblocked:
            unfit = pages.unfit if self.unfit is None else self.unfit
            self._unblocked[group] = (pages.groups == group) & ~self.blocked & ~unfit
        linked, from_menu = pages.links.row(current)
        linked = linked[~from_menu] if self.menus_open else linked
        return self._unblocked[group], np.append(linked, self.left_out) if self.left_out else linked

    def for_this_box(self, **changes: Any) -> Self:
        """Like `replace`, for fields that the masks do not depend on. On a large site those take long."""
        rules = replace(self, **changes)
        object.__setattr__(rules, "_unblocked", self._unblocked)
        return rules

    def pushed(self, interest: Floats, unit: float = 1.0) -> Floats:
        """A copy of `interest` with the pushes added."""
        interest = interest.astype(np.float64)
        interest[self.pushed_pages] += self.push_strengths * unit
        return interest

    def pick(self, page: int, why: str, source: int = NOWHERE) -> Pick:
        return Pick(page, Why.PUSHED) if page in self.pushes else Pick(page, why, source)


class Strategy(ABC):
    """A way to choose tips: it fits its own arrays at a rebuild, and answers from them."""

    name: str  # the model keeps its arrays under this name, whatever its options
    is_slow = False  # whether it has a `finish`
    may_say_more_later = False  # whether a visitor's own box may well hold more tips than a landing page's

    def fit(self, site: "SiteData") -> Any:
        """Its arrays, as a mapping or a dataclass, or None. Every rebuild calls this."""
        return None

    def finish(self, model: Model) -> Any:
        """Its arrays after the slow part of fitting, which is done only if it is in use or asked for."""
        return None

    def is_ready(self, model: Model) -> bool:
        """Whether the model holds all that it answers from. If not, it gives no tips."""
        return True

    @abstractmethod
    def recommend(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        """At most `count` tips for the trail's last page. The same input gives the same tips."""
