"""What every strategy is given and gives back. Pages are indexes into the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol

import numpy as np

from recommender_app.engine.arrays import Bools, Floats
from recommender_app.engine.model import NOWHERE, Model


class Step(NamedTuple):
    page: int
    time: int = 0  # seconds
    shown: Sequence[int] | None = None  # None stands for the box that the strategy itself would have made


class Why(StrEnum):
    PUSHED = "pushed"
    POPULAR = "popular"
    SIMILAR = "similar"
    INTEREST = "interest"
    VARIETY = "variety"


class Pick(NamedTuple):
    page: int
    why: str
    source: int = NOWHERE  # the page of the trail that the reason names


@dataclass(frozen=True, eq=False)
class Rules:
    blocked: Bools
    pushes: Mapping[int, float] = field(default_factory=dict)
    menus_open: bool = False  # whether pages that only a site-wide menu links to may be tips
    _unblocked: dict[int, Bools] = field(default_factory=dict, init=False, repr=False)

    def allowed(self, model: Model, current: int) -> Bools:
        """A fresh mask of the pages that may be tips on the current page."""
        group = int(model.pages.groups.item(current))
        if group not in self._unblocked:
            self._unblocked[group] = (model.pages.groups == group) & ~self.blocked
        allowed = self._unblocked[group].copy()
        linked, from_menu = model.pages.links.row(current)
        allowed[linked[~from_menu] if self.menus_open else linked] = False
        allowed[current] = False
        return allowed

    def unvisited(self, model: Model, trail: Sequence[Step]) -> Bools:
        """The same, less the pages of the trail."""
        allowed = self.allowed(model, trail[-1].page)
        for step in trail:
            allowed[step.page] = False
        return allowed

    def pushed(self, interest: Floats, unit: float = 1.0) -> Floats:
        """A copy of `interest` with the pushes added."""
        interest = interest.astype(np.float64)
        for page, strength in self.pushes.items():
            interest[page] += strength * unit
        return interest

    def pick(self, page: int, why: str, source: int = NOWHERE) -> Pick:
        return Pick(page, Why.PUSHED) if page in self.pushes else Pick(page, why, source)


class Strategy(Protocol):
    def __call__(self, model: Model, trail: Sequence[Step], rules: Rules, count: int) -> list[Pick]:
        """At most `count` tips for the trail's last page. The same input gives the same tips."""
