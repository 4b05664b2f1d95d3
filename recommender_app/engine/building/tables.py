"""Turns rates into the fixed-width tables that a request looks things up in."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from recommender_app.engine.arrays import Ints
from recommender_app.engine.building.content import Content
from recommender_app.engine.building.matrices import only, row_numbers, strongest, summed, values_at
from recommender_app.engine.building.rates import RATE_SCALE, SCALES, Rates
from recommender_app.engine.building.sessions import NEAREST_WEIGHT, Sessions
from recommender_app.engine.evidence import AHEAD, AROUND, CONTEXT, context_key, to_words
from recommender_app.engine.model import Evidence, Neighbours

AHEAD_WIDTH = 48
AROUND_WIDTH = 40
CONTEXT_WIDTH = 16
OVERLAP_WIDTH = 40
MOST_CONTEXTS = 200_000
BLOCK = 1000
SPREAD = 0.8  # how much of a tip's shared readership another page loses


def evidence_tables(rates: Rates, recent: Sessions, pages: Ints) -> Evidence:
    """Only the rows of `pages` are filled."""
    content, size = rates.content, len(rates.content.groups)
    ahead = Neighbours(np.zeros((size, AHEAD_WIDTH), np.int32), np.zeros((size, AHEAD_WIDTH, 2), np.uint64))
    around = Neighbours(np.zeros((size, AROUND_WIDTH), np.int32), np.zeros((size, AROUND_WIDTH), np.uint64))
    closeness = np.zeros((size, AROUND_WIDTH), np.float32)
    for block in _blocks(pages):
        kinds = rates.of(block)
        overall = _in_group(kinds["overall"], block, content)
        # Pages from a menu come last, for boxes that nothing else can fill.
        unlinked = overall - overall.multiply(
            content.links[block] + content.menus[block] * np.float32(0.9999)
        )
        ahead.pages[block] = strongest(unlinked, AHEAD_WIDTH, block)
        around.pages[block] = strongest(overall, AROUND_WIDTH, block)
        columns = np.hstack([ahead.pages[block], around.pages[block]])
        values = {
            name: values_at(rate, columns) * SCALES.get(name, RATE_SCALE) for name, rate in kinds.items()
        }
        ahead.values[block] = to_words(AHEAD, {name: values[name][:, :AHEAD_WIDTH] for name in AHEAD})
        around.values[block] = to_words(AROUND, {name: values[name][:, AHEAD_WIDTH:] for name in AROUND})
        closeness[block] = values["overall"][:, AHEAD_WIDTH:]
    return Evidence(
        ahead, around, closeness, *_contexts(recent, content), rates.page_words(), content.vectors
    )


def overlap_table(rates: Rates) -> Neighbours:
    parts = []
    for block in _blocks(np.arange(len(rates.weight))):
        both, share = rates.overlap(block)
        # The pages that lose most and are likeliest to be candidates.
        pages = strongest(both.multiply(share), OVERLAP_WIDTH, block)
        parts.append((pages, -np.log1p(-SPREAD * np.minimum(values_at(share, pages), 1))))
    return Neighbours(*map(np.concatenate, zip(*parts, strict=True)))


def _blocks(pages: Ints) -> Iterator[Ints]:
    return (pages[start : start + BLOCK] for start in range(0, len(pages), BLOCK))


def _in_group(matrix: csr_array, pages: Ints, content: Content) -> csr_array:
    sources = pages[row_numbers(matrix.indptr)]
    return only(
        matrix, (matrix.indices != sources) & (content.groups[matrix.indices] == content.groups[sources])
    )


def _contexts(sessions: Sessions, content: Content) -> tuple[Ints, Neighbours]:
    """What came later after a pair of pages, for the pairs that occurred most, and more than once."""
    size, pages = len(content.groups), sessions.pages.astype(np.int64)
    views = np.arange(len(pages))
    first = np.repeat(sessions.starts[:-1], np.diff(sessions.starts))
    keys = np.full((3, len(pages)), -1)
    for kind, (earlier, steps_needed) in enumerate([(views - 1, 1), (views - 2, 2), (first, 2)]):
        has = views - first >= steps_needed
        keys[kind, has] = context_key(kind, pages[earlier[has]], pages[has], size)
    kept, rows, seen = np.unique(keys, return_inverse=True, return_counts=True)
    is_kept = np.zeros(len(kept), bool)
    is_kept[np.argsort(-seen, kind="stable")[:MOST_CONTEXTS]] = True
    is_kept &= (seen > 1) & (kept >= 0)
    rows = np.where(is_kept, np.cumsum(is_kept) - 1, -1).astype(np.int32)[rows]
    kept, seen = kept[is_kept], seen[is_kept, None]

    sources, targets, near = sessions.leads(size)
    contexts = rows.take(sources, 1).ravel()
    has = contexts >= 0
    later = summed(contexts[has], np.tile(pages[targets], 3)[has], np.tile(near, 3)[has], (len(kept), size))
    current = kept // (3 * size)
    if later.nnz and content.links.nnz:
        later = only(later, content.links[current[row_numbers(later.indptr)], later.indices] == 0)
    columns = strongest(later, CONTEXT_WIDTH, current)
    counts = values_at(later, columns) / NEAREST_WEIGHT
    values = {
        "count": 3 * counts,
        "rate": 50 * counts / (seen + 2),
        "seen": np.broadcast_to(seen, counts.shape),
    }
    return kept, Neighbours(columns, to_words(CONTEXT, values))
