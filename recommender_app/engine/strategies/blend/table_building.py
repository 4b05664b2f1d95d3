"""Works out the features, and keeps them for the pages that may become candidates."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recommender_app.engine.arrays import Floats, Ints
from recommender_app.engine.data.content import Content
from recommender_app.engine.data.matrices import (
    added,
    blocks,
    only,
    row_numbers,
    strongest,
    summed,
    values_at,
)
from recommender_app.engine.data.sessions import NEAREST_WEIGHT, Sessions
from recommender_app.engine.strategies.blend import features
from recommender_app.engine.strategies.blend.rates import Rates
from recommender_app.engine.strategies.blend.tables import Columns, Lists, Tables, context_key

LIST_WIDTH = 48
CLOSE_WIDTH = 32
CLOSEST_WIDTH = 16
CONTEXT_WIDTH = 16
OVERLAP_WIDTH = 15
MOST_CONTEXTS = 200_000
SPREAD = 0.8  # how much of a tip's shared readership another page loses
STORED = np.float16  # three digits are plenty for a logarithm, and the lists are most of a model's size


def evidence_tables(rates: Rates, recent: Sessions, pages: Ints) -> Tables:
    """Only the rows of `pages` are filled."""
    size, names = len(rates.weight), features.names_by_part()
    ahead, around = (
        Lists(np.zeros((size, LIST_WIDTH), np.int32), np.zeros((size, LIST_WIDTH, len(names[part])), STORED))
        for part in ("current", "previous")
    )
    close = Lists(np.zeros((size, CLOSE_WIDTH), np.int32), np.zeros((size, CLOSE_WIDTH), np.float32))
    closest = np.zeros((size, CLOSEST_WIDTH), np.int32)
    for block in blocks(pages):
        by_name = {name: pair.rate(rates, block) for name, pair in features.PAIR.items()}
        overall = _possible_tips(_overall(by_name, rates, block), block, rates.content)
        ahead.pages[block] = _listed(_unlinked(overall, block, rates.content), LIST_WIDTH, block)
        nearest = strongest(overall, LIST_WIDTH, block)
        around.pages[block], closest[block] = np.sort(nearest), nearest[:, :CLOSEST_WIDTH]
        close.pages[block] = np.sort(nearest[:, :CLOSE_WIDTH])
        close.values[block] = values_at(overall, close.pages[block]) * features.Pair.scale
        values = _pair_values(by_name, overall, np.hstack([ahead.pages[block], around.pages[block]]))
        ahead.values[block] = _logarithms(values[name][:, :LIST_WIDTH] for name in names["current"])
        around.values[block] = _logarithms(values[name][:, LIST_WIDTH:] for name in names["previous"])
    keys, contexts = _context_lists(recent, rates.content)
    of_pages = _logarithms(feature(rates) for feature in features.PAGE.values())
    columns, vectors = Columns.defined(), rates.content.vectors
    return Tables(columns, ahead, around, close, closest, keys, contexts, of_pages, vectors)


def overlap_lists(rates: Rates) -> Lists:
    """What showing each page takes off the interest in others."""
    parts = []
    for block in blocks(np.arange(len(rates.weight))):
        both, share = rates.overlap(block)
        # The pages that lose most and are likeliest to be candidates.
        pages = _listed(both.multiply(share), OVERLAP_WIDTH, block)
        parts.append((pages, -np.log1p(-SPREAD * np.minimum(values_at(share, pages), 1))))
    return Lists(*map(np.concatenate, zip(*parts, strict=True)))


def _listed(matrix: csr_array, width: int, padding: Ints) -> Ints:
    """Each row's strongest pages. A request finds them among its candidates sooner in ascending order."""
    return np.sort(strongest(matrix, width, padding))


def _unlinked(overall: csr_array, pages: Ints, content: Content) -> csr_array:
    """Pages from a menu come last, for boxes that nothing else can fill."""
    return overall - overall.multiply(content.links[pages] + content.menus[pages] * np.float32(0.9999))


def _pair_values(by_name: dict[str, csr_array], overall: csr_array, listed: Ints) -> dict[str, Floats]:
    values = {name: values_at(rate, listed) * features.PAIR[name].scale for name, rate in by_name.items()}
    return values | {features.OVERALL: values_at(overall, listed) * features.Pair.scale}


def _overall(by_name: dict[str, csr_array], rates: Rates, pages: Ints) -> csr_array:
    parts = [
        by_name[name] * np.float32(pair.proposes) for name, pair in features.PAIR.items() if pair.proposes
    ]
    parts.append(rates.popular[rates.content.groups[pages]])
    return added(parts)


def _logarithms(columns: Iterable[NDArray[Any]]) -> Floats:
    """The columns side by side, along a last axis."""
    return np.log1p(np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32))


def _possible_tips(matrix: csr_array, pages: Ints, content: Content) -> csr_array:
    sources, targets = pages[row_numbers(matrix.indptr)], matrix.indices
    in_group = content.groups[targets] == content.groups[sources]
    return only(matrix, (targets != sources) & in_group & ~content.unfit[targets])


def _context_lists(sessions: Sessions, content: Content) -> tuple[Ints, Lists]:
    """What came later after a pair of pages, for the pairs that occurred most, and more than once."""
    size, pages = len(content.groups), sessions.pages.astype(np.int64)
    path = np.flatnonzero(sessions.is_unaided())
    steps = np.arange(len(path))
    first = path.searchsorted(sessions.starts)[row_numbers(sessions.starts)[path]]
    keys = np.full((3, len(pages)), -1)
    for step, (earlier, steps_needed) in enumerate([(steps - 1, 1), (steps - 2, 2), (first, 2)]):
        has = steps - first >= steps_needed
        keys[step, path[has]] = context_key(step, pages[path[earlier[has]]], pages[path[has]], size)
    kept, places, seen = np.unique(keys, return_inverse=True, return_counts=True)
    is_kept = np.zeros(len(kept), bool)
    is_kept[np.argsort(-seen, kind="stable")[:MOST_CONTEXTS]] = True
    is_kept &= (seen > 1) & (kept >= 0)
    rows = np.where(is_kept, np.cumsum(is_kept) - 1, -1).astype(np.int32)[places]
    kept, seen = kept[is_kept], seen[is_kept, None]

    sources, targets, near = sessions.leads(size, np.ones(len(pages), bool))
    contexts = rows.take(sources, 1).ravel()
    has = contexts >= 0
    later = summed(contexts[has], np.tile(pages[targets], 3)[has], np.tile(near, 3)[has], (len(kept), size))
    current = kept // (3 * size)
    if later.nnz and content.links.nnz:
        later = only(later, content.links[current[row_numbers(later.indptr)], later.indices] == 0)
    columns = _listed(later, CONTEXT_WIDTH, current)
    counts = values_at(later, columns) / NEAREST_WEIGHT
    evidence = _logarithms(feature(counts, seen) for feature in features.CONTEXT.values())
    return kept, Lists(columns, evidence.astype(STORED))
