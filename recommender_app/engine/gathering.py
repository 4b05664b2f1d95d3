"""The candidates for one trail and the evidence on each. Serving and training both get them here.

The time goes into the number of NumPy calls and their conversions, and hardly into sizes. So operands have
one type and shape, indexes are `intp`, and constants are arrays.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from threading import local

import numpy as np

from recommender_app.engine.arrays import Bools, Floats, Ints
from recommender_app.engine.evidence import (
    BYTES_PER_LOG,
    COLUMNS,
    PAGE_ROWS,
    TRAIL,
    WIDTH,
    WORDS,
    context_key,
    to_words,
)
from recommender_app.engine.model import LONGEST_TRAIL, MOST_CANDIDATES, Evidence

EARLIER_WORD, CONTEXT_WORD, PAGE_WORD = (
    COLUMNS[name] // 8 for name in ("previous.follows", "with_previous.count", "page.views")
)
LIKENESS, CLOSENESS = COLUMNS["trail.like_current"], COLUMNS["trail.closeness"]
FADING = 0.85  # with each step back
NO_ROW, LOG_SCALE = np.array(0, np.intp), np.array(BYTES_PER_LOG, np.float64)
LENGTHS = np.arange(LONGEST_TRAIL + 1)
LENGTH_WORDS = list(map(np.array, to_words(TRAIL, {"length": LENGTHS, "is_landing": LENGTHS == 1})))
NUMBERS = np.arange(MOST_CANDIDATES)
STARTS = NUMBERS * WORDS


class RowTable(local):
    """Each thread reuses one table from page to row, as a fresh one takes longer the larger the site is."""

    def __init__(self) -> None:
        self.rows: Ints = np.zeros(0, np.intp)
        self.numbered: Ints = np.zeros(0, np.intp)

    def number(self, proposed: Ints, unblocked: Bools, linked: Ints, visited: list[int]) -> tuple[Ints, Ints]:
        """The first page and each allowed page once, and the table that has a row for only those."""
        rows = self.rows
        rows[self.numbered] = NO_ROW
        if len(rows) < len(unblocked):
            rows = self.rows = np.zeros(len(unblocked), np.intp)
        is_kept, places = unblocked[proposed], NUMBERS[: len(proposed)]
        self.numbered = proposed  # only now known to be in range
        rows[proposed] = places
        rows[linked.astype(np.intp)] = NO_ROW
        for page in visited:
            rows[page] = 0
        is_kept &= rows[proposed] == places
        is_kept[0] = True
        kept = proposed[is_kept]
        rows[proposed] = NO_ROW
        rows[kept] = NUMBERS[: len(kept)]
        return kept, rows


_table = RowTable()


def gather(
    known: Evidence, trail: list[int], unblocked: Bools, linked: Ints, extra: Sequence[int] = ()
) -> tuple[Ints, Ints, Ints]:
    """The candidates, a row of bytes for each, and each page's row until this thread gathers again.

    No candidate is blocked, linked or on the trail, except for row 0. That is the current page, and it
    catches what is said about pages that are no candidates. The `extra` pages are proposed too.
    """
    current, back = trail[-1], trail[-2 : -LONGEST_TRAIL - 1 : -1]
    earlier = [*back[:2], back[-1]] if len(back) > 1 else back
    numbers, proposing, word_numbers = _lists_for(known, current, earlier)
    listed = known.lists.pages.take(numbers, 0).astype(np.intp).ravel()
    proposed = listed[: proposing * WIDTH]
    if extra:
        proposed = np.concatenate((proposed, extra))
    pages, rows = _table.number(proposed, unblocked, linked, trail)

    words = np.zeros((len(pages), WORDS), np.uint64)
    words.ravel()[STARTS[rows[listed]] + word_numbers] = known.lists.values.take(numbers, 0).ravel()
    words[:, PAGE_WORD] = known.page_words[pages]
    words[:, PAGE_WORD + 1] = known.page_words[current, ...]
    words[:, PAGE_WORD + 2] = LENGTH_WORDS[len(back) + 1]
    evidence = words.view(np.uint8)
    if back:
        evidence[:, CLOSENESS] = _closeness(known, np.array(back), rows, len(pages))
    like = known.vectors.take([current, *earlier], 0)
    evidence[:, LIKENESS : LIKENESS + len(like)] = known.vectors.take(pages, 0).dot(like.T)
    return pages, evidence, rows


def _closeness(known: Evidence, back: Ints, rows: Ints, count: int) -> Floats:
    close = known.close.pages.take(back, 0)
    weights = known.close.values.take(back, 0).ravel() * _fading(close.shape)
    closeness: Floats = np.log1p(np.bincount(rows[close.ravel()], weights, count)) * LOG_SCALE
    return closeness


@cache
def _fading(shape: tuple[int, int]) -> Floats:
    steps, width = shape
    return np.repeat(FADING ** np.arange(steps, dtype=np.float32), width)


def _lists_for(known: Evidence, current: int, earlier: list[int]) -> tuple[Ints, int, Ints]:
    """The rows of `known.lists` to read, how many propose candidates, and the word that each entry fills."""
    keys, starts = known.contexts
    size, ahead, low, high = len(starts) - 1, current * PAGE_ROWS, starts[current], starts[current + 1]
    numbers, kinds = [ahead, ahead + 1, ahead + 2], []
    for kind, page in enumerate(earlier):
        key = context_key(kind, page, current, size)
        place = bisect_left(keys, key, low, high)
        if place < high and keys[place] == key:
            numbers.append(size * PAGE_ROWS + place)
            kinds.append(kind)
    # The previous page's first row proposes too, or a side step would end the visitor's topic.
    proposing = len(numbers) + (1 if earlier else 0)
    for page in earlier:
        around = page * PAGE_ROWS + 6
        numbers += around, around + 1, around + 2
    numbers += ahead + 3, ahead + 4, ahead + 5
    return np.fromiter(numbers, np.intp, len(numbers)), proposing, _word_numbers(len(earlier), *kinds)


@cache
def _word_numbers(earlier: int, *contexts: int) -> Ints:
    around = [EARLIER_WORD + kind for kind in range(earlier) for _ in range(3)]
    return np.repeat([0, 0, 0, *(CONTEXT_WORD + kind for kind in contexts), *around, 1, 1, 1], WIDTH)
