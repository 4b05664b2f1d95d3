"""Which pages of a model a box's filters let through."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from recommender_app.engine.arrays import Bools
from recommender_app.engine.cards import NO_DATE
from recommender_app.engine.model import Pages


class Filters(NamedTuple):
    only: tuple[str, ...] = ()
    section_number: int | None = None
    first_day: int = NO_DATE

    def matches(self, pages: Pages, matching: Callable[[str], Bools]) -> Bools:
        matches = pages.details.dates >= self.first_day
        if self.section_number is not None:
            matches &= pages.section_numbers == self.section_number
        if self.only:
            matches &= np.logical_or.reduce(list(map(matching, self.only)))
        return matches
