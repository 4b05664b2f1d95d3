"""The candidates for one trail and the evidence on each. Serving and training both get them here.

Each piece of evidence is one byte: the logarithm of a smoothed rate. Eight of them make a word, so that one
array assignment moves all that a page says about its neighbours.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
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

CANDIDATES_FROM_PREVIOUS = 24
FADING = (0.85 ** np.arange(LONGEST_TRAIL, dtype=np.float32))[:, None]
LENGTHS = np.arange(LONGEST_TRAIL + 1)
LENGTH_WORDS = to_words(TRAIL, {"length": LENGTHS, "is_landing": LENGTHS == 1})
MOST_CANDIDATES = 2**15
NUMBERS = np.arange(MOST_CANDIDATES, dtype=np.uint16)


class Gathered(NamedTuple):
    """Row 0 is no candidate: it catches what is said about pages that are none."""

    pages: Ints
    evidence: Ints  # a row of bytes for each
    rows: Ints  # by page: its row


def context_key(kind: int, earlier: int | Ints, current: int | Ints, size: int) -> int | Ints:
    return (current * size + earlier) * len(EARLIER) + kind


def gather(known: Evidence, trail: Sequence[int], allowed: Bools, extra: Sequence[int] = ()) -> Gathered:
    current, back = trail[-1], trail[-2 : -LONGEST_TRAIL - 1 : -1]
    earlier = [*back[:2], back[-1]] if len(back) > 1 else back
    contexts = _contexts(known, earlier, current)
    ahead = known.ahead.pages[current]
    around = known.around.pages.take(back, 0)

    sources = [
        ahead,
        around[:1, :CANDIDATES_FROM_PREVIOUS],
        *(known.after_context.pages[row] for _, row in contexts),
    ]
    proposed = np.concatenate([*sources, extra] if extra else sources, None, dtype=np.intp)
    proposed = proposed[allowed.take(proposed)]
    # Where a page was proposed twice, the last number that is written for it stands.
    rows = np.zeros(len(allowed), np.uint16)
    rows[proposed] = NUMBERS[: len(proposed)]
    pages = np.concatenate(([current], proposed[rows.take(proposed) == NUMBERS[: len(proposed)]]))
    rows[pages] = NUMBERS[: len(pages)]

    words = np.zeros((len(pages), WORDS), np.uint64)
    words[rows.take(ahead), :EARLIER_WORD] = known.ahead.values[current]
    for kind, row in contexts:
        words[:, CONTEXT_WORD + kind].put(
            rows.take(known.after_context.pages[row]), known.after_context.values[row]
        )
    words[:, PAGE_WORD] = known.page_words.take(pages)
    words[:, PAGE_WORD + 1] = known.page_words[current]
    words[:, PAGE_WORD + 2] = LENGTH_WORDS[len(back) + 1]
    evidence = words.view(np.uint8)
    if back:
        around_rows = rows.take(around)
        for kind, (page, step) in enumerate(zip(earlier, (0, 1, -1), strict=False)):
            words[:, EARLIER_WORD + kind].put(around_rows[step], known.around.values[page])
        weights = known.closeness.take(back, 0) * FADING[: len(back)]
        closeness = np.bincount(around_rows.ravel(), weights.ravel(), len(pages))
        evidence[:, CLOSENESS] = np.log1p(closeness) * BYTES_PER_LOG
    like = known.vectors.take([current, *earlier], 0)
    evidence[:, LIKENESS : LIKENESS + len(like)] = known.vectors.take(pages, 0).dot(like.T)
    return Gathered(pages, evidence, rows)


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


def _contexts(known: Evidence, earlier: Sequence[int], current: int) -> list[tuple[int, int]]:
    keys, size, found = known.context_keys.data, len(known.page_words), []
    for kind, page in enumerate(earlier):
        key = context_key(kind, page, current, size)
        row = bisect_left(keys, key)
        if row < len(keys) and keys[row] == key:
            found.append((kind, row))
    return found
