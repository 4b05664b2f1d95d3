"""Turns rates into the fixed-width tables that a request looks things up in."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from recommender_app.engine.arrays import Ints
from recommender_app.engine.building.content import Content
from recommender_app.engine.building.matrices import only, row_numbers, strongest, summed, values_at
from recommender_app.engine.building.rates import RATE_SCALE, SCALES, Rates
from recommender_app.engine.building.sessions import NEAREST_WEIGHT, Sessions
from recommender_app.engine.evidence import AHEAD, AROUND, CONTEXT, PAGE_ROWS, WIDTH, context_key, to_words
from recommender_app.engine.model import Evidence, Neighbours

LISTED = 3 * WIDTH
CLOSE_WIDTH = 2 * WIDTH
MOST_CONTEXTS = 200_000
BLOCK = 1000
SPREAD = 0.8  # how much of a tip's shared readership another page loses


def evidence_tables(rates: Rates, recent: Sessions, pages: Ints) -> Evidence:
    """Only the rows of `pages` are filled."""
    content, size = rates.content, len(rates.content.groups)
    keys, contexts = _contexts(recent, content)
    shape = (size * PAGE_ROWS + len(keys), WIDTH)
    lists = Neighbours(np.zeros(shape, np.int32), np.zeros(shape, np.uint64))
    lists.pages[size * PAGE_ROWS :], lists.values[size * PAGE_ROWS :] = contexts.pages, contexts.values
    listed, words = (table[: size * PAGE_ROWS].reshape(size, -1) for table in (lists.pages, lists.values))
    close = Neighbours(np.zeros((size, CLOSE_WIDTH), np.intp), np.zeros((size, CLOSE_WIDTH), np.float32))
    for block in _blocks(pages):
        kinds = rates.of(block)
        overall = _in_group(kinds["overall"], block, content)
        # Pages from a menu come last, for boxes that nothing else can fill.
        unlinked = overall - overall.multiply(
            content.links[block] + content.menus[block] * np.float32(0.9999)
        )
        ahead = np.hstack([block[:, None], strongest(unlinked, LISTED - 1, block)])
        around = strongest(overall, LISTED, block)
        both = np.hstack([ahead, around])
        values = {name: values_at(rate, both) * SCALES.get(name, RATE_SCALE) for name, rate in kinds.items()}
        on_ahead = to_words(AHEAD, {name: values[name][:, :LISTED] for name in AHEAD})
        on_around = to_words(AROUND, {name: values[name][:, LISTED:] for name in AROUND})
        listed[block] = np.hstack([ahead, ahead, around])
        words[block] = np.hstack([on_ahead[..., 0], on_ahead[..., 1], on_around])
        close.pages[block] = around[:, :CLOSE_WIDTH]
        close.values[block] = values["overall"][:, LISTED : LISTED + CLOSE_WIDTH]
    return Evidence(lists, keys, close, rates.page_words(), content.vectors)


def overlap_table(rates: Rates) -> Neighbours:
    parts = []
    for block in _blocks(np.arange(len(rates.weight))):
        both, share = rates.overlap(block)
        # The pages that lose most and are likeliest to be candidates.
        pages = np.hstack([strongest(both.multiply(share), WIDTH - 1, block), block[:, None]])
        losses = -np.log1p(-SPREAD * np.minimum(values_at(share, pages), 1))
        losses[pages == block[:, None]] = np.inf  # so that no page is taken twice
        parts.append((pages.astype(np.intp), losses))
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
    kept, places, seen = np.unique(keys, return_inverse=True, return_counts=True)
    is_kept = np.zeros(len(kept), bool)
    is_kept[np.argsort(-seen, kind="stable")[:MOST_CONTEXTS]] = True
    is_kept &= (seen > 1) & (kept >= 0)
    rows = np.where(is_kept, np.cumsum(is_kept) - 1, -1).astype(np.int32)[places]
    kept, seen = kept[is_kept], seen[is_kept, None]

    sources, targets, near = sessions.leads(size)
    contexts = rows.take(sources, 1).ravel()
    has = contexts >= 0
    later = summed(contexts[has], np.tile(pages[targets], 3)[has], np.tile(near, 3)[has], (len(kept), size))
    current = kept // (3 * size)
    if later.nnz and content.links.nnz:
        later = only(later, content.links[current[row_numbers(later.indptr)], later.indices] == 0)
    columns = strongest(later, WIDTH, current)
    counts = values_at(later, columns) / NEAREST_WEIGHT
    values = {
        "count": 3 * counts,
        "rate": 50 * counts / (seen + 2),
        "seen": np.broadcast_to(seen, counts.shape),
    }
    return kept, Neighbours(columns, to_words(CONTEXT, values))
