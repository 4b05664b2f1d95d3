"""How the evidence on a candidate is laid out.

Each piece of evidence is one byte: the logarithm of a smoothed rate. Eight of them make a word, so that one
array assignment moves all that a page says about its neighbours.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender_app.engine.arrays import Floats, Ints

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

# All lists are cut into rows of one width, so that one call fetches whatever a trail needs. A page has three
# rows for each word on what lies ahead of it, and three on what lies around it. A context has one.
WIDTH = 16
PAGE_ROWS = 9


def context_key(kind: int, earlier: int | Ints, current: int | Ints, size: int) -> int | Ints:
    return (current * size + earlier) * len(EARLIER) + kind


def by_column(weights: Mapping[str, float]) -> Floats:
    vector = np.zeros(WORDS * 8, np.float32)
    vector[[COLUMNS[name] for name in weights]] = list(weights.values())
    return vector
