"""Finds the paths that match a pattern, and remembers the searches that took long."""

from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Sequence
from threading import Lock
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender_app.catalogue import patterns
from recommender_app.engine.arrays import Bools, Ints, Strings

Bits = NDArray[np.uint8]
MOST_REMEMBERED = 500


def needs_search(pattern: str) -> bool:
    """Whether all paths have to be read to find its pages."""
    return "*" in patterns.spelled(pattern).removesuffix("*")


class PathIndex:
    def __init__(self, paths: Strings, by_path: Ints) -> None:
        self._paths, self._by_path = paths, by_path
        self._searches: OrderedDict[str, Bits] = OrderedDict()  # a bit for each path; the last used is last
        self._lock = Lock()

    @classmethod
    def of(cls, paths: Sequence[str]) -> Self:
        return cls(Strings.of(paths), np.array(sorted(range(len(paths)), key=paths.__getitem__), np.int32))

    def matching(self, pattern: str) -> Bools:
        """A fresh mask."""
        if not needs_search(pattern):
            return self._beginning_alike(patterns.spelled(pattern))
        if (bits := self._recall(pattern)) is None:
            bits = self._search(pattern)
        return np.unpackbits(bits, count=len(self._by_path)).view(bool)

    def is_quick(self, pattern: str) -> bool:
        return not needs_search(pattern) or self._recall(pattern) is not None

    def _beginning_alike(self, spelled: str) -> Bools:
        """Such paths lie side by side in `by_path`, so most patterns take no time on any site."""
        found = np.zeros(len(self._by_path), bool)
        if spelled.endswith("*"):
            ranges = [(spelled[:-1], spelled[:-1] + "\U0010ffff")]
        else:
            bare = spelled.removesuffix("/")
            ranges = [(path, path + "\0") for path in (bare, bare + "/")]
        for bounds in ranges:
            start, end = (bisect_left(self._by_path, path, key=self._paths.__getitem__) for path in bounds)
            found[self._by_path[start:end]] = True
        return found

    def _recall(self, pattern: str) -> Bits | None:
        with self._lock:
            if pattern in self._searches:
                self._searches.move_to_end(pattern)
            return self._searches.get(pattern)

    def _search(self, pattern: str) -> Bits:
        bits = np.packbits(patterns.matching(pattern, self._paths))
        with self._lock:
            self._searches[pattern] = bits
            if len(self._searches) > MOST_REMEMBERED:
                self._searches.popitem(last=False)
        return bits
