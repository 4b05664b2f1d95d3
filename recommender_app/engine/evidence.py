"""The candidates for one trail and the evidence on each. Serving and training both get them here.

Each piece of evidence is one byte: the logarithm of a smoothed rate. Eight of them make a word, so that one
array assignment moves all that a page says about its neighbours.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recommender_app.engine.arrays import Bools, Floats, Ints
from recommender_app.engine.model import LONGEST_TRAIL, Evidence, Network

BYTES_PER_LOG = 16
AROUND = ("follows", "later", "earlier", "leads_here", "after_next", "similar", "after_sibling", "overall")
AHEAD = (*AROUND, "two_hops", "three_hops", "after_similar", "linked_from_next", "like_later", "links_here",
         "linked_alongside", "any_later")  # fmt: skip
CONTEXT = ("count", "rate", "seen")
PAGE = ("views", "popularity", "trend", "ends", "begins", "links_in", "links_out")
TRAIL = ("like_current", "like_previous", "like_before", "like_first", "closeness", "length", "is_landing")
EARLIER = ("previous", "before", "first")
PARTS = {
    "current": AHEAD,
    **dict.fromkeys(EARLIER, AROUND),
    **{f"with_{step}": CONTEXT for step in EARLIER},
    "page": PAGE,
    "current_page": PAGE,
    "trail": TRAIL,
}


def _lay_out() -> dict[str, int]:
    columns: dict[str, int] = {}
    for part, names in PARTS.items():
        start = (max(columns.values(), default=-1) + 8) // 8 * 8
        columns |= {f"{part}.{name}": start + place for place, name in enumerate(names)}
    return columns


def to_words(names: Sequence[str], values: Mapping[str, NDArray[Any]]) -> Ints:
    """Packs values of 0 or more, each in the byte that its name has in `names`."""
    shape = next(iter(values.values())).shape
    packed = np.zeros((*shape, -(-len(names) // 8) * 8), np.uint8)
    for name, value in values.items():
        packed[..., names.index(name)] = np.minimum(np.log1p(value) * BYTES_PER_LOG + 0.5, 255)
    words = packed.view(np.uint64)
    return words[..., 0] if len(names) <= 8 else words


COLUMNS = _lay_out()
WORDS = max(COLUMNS.values()) // 8 + 1
EARLIER_WORD, CONTEXT_WORD, PAGE_WORD = (
    COLUMNS[name] // 8 for name in ("previous.follows", "with_previous.count", "page.views")
)
LIKENESS, CLOSENESS = COLUMNS["trail.like_current"], COLUMNS["trail.closeness"]

# All lists are cut into rows of one width, so that one call fetches whatever a trail needs. A page has three
# rows for each word on what lies ahead of it, and three on what lies around it. A context has one.
WIDTH = 16
PAGE_ROWS = 9
FADING = (0.85 ** np.arange(LONGEST_TRAIL))[:, None].repeat(2 * WIDTH, 1)
LENGTHS = np.arange(LONGEST_TRAIL + 1)
LENGTH_WORDS = to_words(TRAIL, {"length": LENGTHS, "is_landing": LENGTHS == 1})
NUMBERS = np.arange(2**12, dtype=np.uint16)
STARTS = np.arange(len(NUMBERS)) * WORDS


class Gathered(NamedTuple):
    """Row 0 is the current page. It catches what is said about pages that are no candidates."""

    pages: Ints
    evidence: Ints  # a row of bytes for each
    rows: Ints  # by page: its row
    is_void: Bools  # the rows of pages that are not allowed, or that have a later row too


def context_key(kind: int, earlier: int | Ints, current: int | Ints, size: int) -> int | Ints:
    return (current * size + earlier) * len(EARLIER) + kind


def gather(known: Evidence, trail: list[int], allowed: Bools, extra: Sequence[int] = ()) -> Gathered:
    """Its time goes into the number of NumPy calls, and hardly into their sizes."""
    current, back = trail[-1], trail[-2 : -LONGEST_TRAIL - 1 : -1]
    earlier = [*back[:2], back[-1]] if len(back) > 1 else back
    numbers, proposing, word_numbers = _lists_for(known, current, earlier)
    listed = known.lists.pages.take(numbers, 0).astype(np.intp)
    pages = listed[:proposing].ravel()
    if extra:
        pages = np.concatenate((pages, extra))
    rows, own_rows = np.zeros(len(allowed), np.uint16), NUMBERS[: len(pages)]
    rows.put(pages, own_rows * allowed.take(pages))

    words = np.zeros((len(pages), WORDS), np.uint64)
    words.put(STARTS.take(rows.take(listed)) + word_numbers, known.lists.values.take(numbers, 0))
    words[:, PAGE_WORD] = known.page_words.take(pages)
    words[:, PAGE_WORD + 1] = known.page_words[current]
    words[:, PAGE_WORD + 2] = LENGTH_WORDS[len(back) + 1]
    evidence = words.view(np.uint8)
    if back:
        close_rows = rows.take(known.close.pages.take(back, 0))
        weights = known.close.values.take(back, 0) * FADING[: len(back)]
        closeness = np.bincount(close_rows.ravel(), weights.ravel(), len(pages))
        evidence[:, CLOSENESS] = np.log1p(closeness) * BYTES_PER_LOG
    like = known.vectors.take([current, *earlier], 0)
    evidence[:, LIKENESS : LIKENESS + len(like)] = known.vectors.take(pages, 0).dot(like.T)
    return Gathered(pages, evidence, rows, rows.take(pages) != own_rows)


def by_column(weights: Mapping[str, float]) -> Floats:
    vector = np.zeros(WORDS * 8, np.float32)
    vector[[COLUMNS[name] for name in weights]] = list(weights.values())
    return vector


def interest(network: Network, evidence: Ints) -> Floats:
    """The logarithm of each candidate's chance of being wanted, up to a constant."""
    scores: Floats = np.maximum(evidence.astype(np.float32).dot(network.first), network.floor).dot(
        network.second
    )
    return scores


def _lists_for(known: Evidence, current: int, earlier: list[int]) -> tuple[list[int], int, Ints]:
    """The rows of `known.lists` to read, how many propose candidates, and the word that each fills."""
    keys, size, ahead = known.context_keys.data, len(known.page_words), current * PAGE_ROWS
    numbers, kinds = [ahead, ahead + 1, ahead + 2], []
    around: list[int] = []
    for kind, page in enumerate(earlier):
        key = context_key(kind, page, current, size)
        place = bisect_left(keys, key)
        if place < len(keys) and keys[place] == key:
            numbers.append(size * PAGE_ROWS + place)
            kinds.append(kind)
        around += range(page * PAGE_ROWS + 6, (page + 1) * PAGE_ROWS)
    # The previous page proposes its first two rows.
    proposing = len(numbers) + (2 if earlier else 0)
    return (
        [*numbers, *around, ahead + 3, ahead + 4, ahead + 5],
        proposing,
        _word_numbers(len(earlier), *kinds),
    )


@cache
def _word_numbers(earlier: int, *contexts: int) -> Ints:
    around = [EARLIER_WORD + kind for kind in range(earlier) for _ in range(3)]
    words = [0, 0, 0, *(CONTEXT_WORD + kind for kind in contexts), *around, 1, 1, 1]
    return np.array(words)[:, None].repeat(WIDTH, 1)
