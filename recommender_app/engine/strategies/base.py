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
    pages: list[int]  # oldest first; the last is the current page. Only `Strategy.without_trail` gets none
    times: Sequence[int] = range(0, 30 * LONGEST_TRAIL, 30)  # in seconds, at least one for each page
    # The tips that a step displayed. None stands for the box that the strategy itself would have made.
    shown: Callable[[int], Sequence[int] | None] = lambda step: None
    handed: Sequence[tuple[int, int]] = ()  # pages that the site handed in, and how many views ago
    may_explore: bool = False  # whether what the visitor does with the box is recorded, to learn from

    @property
    def current(self) -> int:
        return self.pages[-1] if self.pages else NOWHERE

    @property
    def lot(self) -> int:
        """A number to draw lots with. It is the same whenever this view is answered."""
        return hash((self.times[len(self.pages) - 1], *self.pages))

    def before(self, size: int) -> "Trail":
        """For a model that has only this many pages."""
        steps = [step for step, page in enumerate(self.pages) if page < size]

        def shown(step: int) -> list[int] | None:
            tips = self.shown(steps[step])
            return None if tips is None else [tip for tip in tips if tip < size]

        handed = [(page, age) for page, age in self.handed if page < size]
        pages, times = [self.pages[step] for step in steps], [self.times[step] for step in steps]
        return Trail(pages, times, shown, handed, self.may_explore)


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
    SAME_SECTION = "same section"
    OFTEN_LINKED = "often linked"


EDITORS_CHOICES = (Why.PUSHED, Why.RELATED, Why.HANDED)  # which never make room for a new page's trial


class Pick(NamedTuple):
    page: int
    why: str
    source: int = NOWHERE  # the page of the trail that the reason names
    is_exploring: bool = False  # shown to learn about it, and not as the best guess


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
    is_filtered: bool = False  # whether `blocked` also holds all that a box's filters leave out
    off_page_group: int | None = None  # for a box at an address that is no page
    _unblocked: dict[int, Bools] = field(default_factory=dict, init=False, repr=False)
    _ranked: dict[int, Ints] = field(default_factory=dict, init=False, repr=False)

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
        if current != NOWHERE:
            allowed[current] = False
        return allowed

    def unvisited(self, model: Model, trail: Trail) -> Bools:
        """The same, less the pages of the trail."""
        allowed = self.allowed(model, trail.current)
        allowed.put(trail.pages, False)
        return allowed

    def most_read_first(self, model: Model, trail: Trail, count: int) -> tuple[Ints, set[int]]:
        """The first possible tips, and this box's exceptions. Without those, `count` are left."""
        group, (unblocked, excepted) = (
            self.group(model.pages, trail.current),
            self.limits(model.pages, trail.current),
        )
        if group not in self._ranked:
            self._ranked[group] = model.order[unblocked[model.order]]
        left_out = {*trail.pages, *excepted.tolist()}
        return self._ranked[group][: count + len(left_out)], left_out

    def group(self, pages: Pages, current: int) -> int:
        return pages.groups.item(current) if self.off_page_group is None else self.off_page_group

    def limits(self, pages: Pages, current: int) -> tuple[Bools, Ints]:
        """A shared mask of the possible tips in this page's group, and the exceptions for this box."""
        group = self.group(pages, current)
        if group not in self._unblocked:
            unfit = pages.unfit if self.unfit is None else self.unfit
            self._unblocked[group] = (pages.groups == group) & ~self.blocked & ~unfit
        if self.off_page_group is not None:  # the links of the trail's last page are not on the screen
            return self._unblocked[group], np.array(self.left_out, np.int32)
        linked, from_menu = pages.links.row(current)
        linked = linked[~from_menu] if self.menus_open else linked
        return self._unblocked[group], np.concatenate([linked, self.left_out]) if self.left_out else linked

    def filtered(self, matches: Bools) -> Self:
        """Its masks are worked out anew, so keep the result for the next box with these filters."""
        return replace(self, blocked=self.blocked | ~matches, is_filtered=True)

    def for_this_box(self, **changes: Any) -> Self:
        """Like `replace`, for fields that the masks do not depend on. On a large site those take long."""
        rules = object.__new__(type(self))
        vars(rules).update(vars(self), **changes)
        if "pushes" in changes:
            vars(rules).pop("pushed_pages", None)
            vars(rules).pop("push_strengths", None)
        return rules

    def before(self, size: int) -> Self:
        """For a model that has only this many pages."""
        related = {
            page: [one for one in them if one < size] for page, them in self.related.items() if page < size
        }
        return replace(
            self,
            blocked=self.blocked[:size],
            pushes={page: strength for page, strength in self.pushes.items() if page < size},
            pins=[(page, where[:size]) for page, where in self.pins if page < size],
            related=related,
            unfit=None if self.unfit is None else self.unfit[:size],
            left_out=[page for page in self.left_out if page < size],
        )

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
    may_be_filled_up = True  # with the best matches, where filters or other boxes leave it too few tips
    puts_related_first = False  # whether the current page's related pages are sure of a place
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

    def without_trail(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        """Its tips for a visitor who has read no page yet. The most read pages follow them."""
        return []

    @abstractmethod
    def recommend(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        """At most `count` tips for the trail's last page. The same input gives the same tips."""
