"""Which pages of a model a pattern or a box's filters let through."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from recommender_app.catalogue import patterns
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


def needs_search(pattern: str) -> bool:
    """Whether all paths have to be read to find its pages."""
    return "*" in patterns.spelled(pattern).removesuffix("*")


def pages_matching(pattern: str, pages: Pages) -> Bools:
    """Paths that begin alike lie side by side in `by_path`, so most patterns take no time on any site."""
    if needs_search(pattern):
        return patterns.matching(pattern, pages.paths)
    spelled, found = patterns.spelled(pattern), np.zeros(len(pages), bool)
    if spelled.endswith("*"):
        ranges = [(spelled[:-1], spelled[:-1] + "\U0010ffff")]
    else:
        ranges = [
            (path, path + "\0") for path in (spelled.removesuffix("/"), spelled.removesuffix("/") + "/")
        ]
    for bounds in ranges:
        start, end = (bisect_left(pages.by_path, path, key=pages.paths.__getitem__) for path in bounds)
        found[pages.by_path[start:end]] = True
    return found
