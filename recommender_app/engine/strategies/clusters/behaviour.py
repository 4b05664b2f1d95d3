"""Behaviour vectors, and their similarity by equation 1 of Velásquez and Palade."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender_app.engine.arrays import Floats, Ints, Rows
from recommender_app.engine.model import NOWHERE

BEHAVIOUR_STEPS = 6  # the paper's H
SHORTEST_STAY = 1.0  # in seconds; logs are no finer, and equation 1 divides by it
TINY = np.float32(1e-9)


@dataclass(frozen=True)
class Behaviours:
    """Behaviour vectors, one to a row. A short one is padded with NOWHERE and a share of zero."""

    pages: Ints
    shares: Floats  # of the row's time

    def __len__(self) -> int:
        return len(self.pages)

    @property
    def lengths(self) -> Ints:
        lengths: Ints = (self.pages != NOWHERE).sum(axis=1, dtype=np.uint8)
        return lengths

    def take(self, rows: Ints | slice) -> Self:
        return type(self)(self.pages[rows], self.shares[rows])


def behaviours_of(pages: Ints, stays: Floats) -> Behaviours:
    """`stays` has the seconds spent on each page. One that is NaN counts as the mean of its row."""
    is_page = pages != NOWHERE
    is_known = is_page & ~np.isnan(stays)
    known = np.where(is_known, np.maximum(stays, SHORTEST_STAY), 0)
    means = known.sum(axis=1, keepdims=True) / np.maximum(is_known.sum(axis=1, keepdims=True), 1)
    return with_shares(pages, np.where(is_known, known, np.maximum(means, SHORTEST_STAY)))


def with_shares(pages: Ints, times: Floats) -> Behaviours:
    """Vectors in which the times of each row's pages add up to one."""
    times = times * (pages != NOWHERE)
    return Behaviours(pages, (times / times.sum(axis=1, keepdims=True)).astype(np.float32))


def similarity(these: Behaviours, those: Behaviours, similar: Rows) -> Floats:
    """Equation 1, with a row for each of `these` and a column for each of `those`."""
    mine, theirs = these.shares.astype(np.float32)[:, :, None], those.shares.T.astype(np.float32, order="C")
    terms = np.minimum(mine, theirs)
    terms /= np.maximum(np.maximum(mine, TINY), theirs)
    terms *= _text_similarity(these.pages, those.pages, similar)
    steps = np.minimum.outer(these.lengths, those.lengths)
    result: Floats = path_similarity(these, those) * terms.sum(axis=1) / steps
    return result


def path_similarity(these: Behaviours, those: Behaviours) -> Floats:
    """The paper's dG: one less the edit distance as a share of the longer path."""
    longest = np.maximum.outer(these.lengths, those.lengths).astype(np.float32)
    return 1 - _edit_distances(these.pages, those.pages) / longest


def _edit_distances(these: Ints, those: Ints) -> Ints:
    """Levenshtein's table, filled for all pairs at once. Padding is free to insert and to delete."""
    mine, theirs = these.T[:, :, None], those.T.copy()[:, None, :]
    deletions, insertions = (mine != NOWHERE).view(np.uint8), (theirs != NOWHERE).view(np.uint8)
    row = np.zeros((len(theirs) + 1, len(these), len(those)), np.uint8)
    row[1:] = insertions.cumsum(axis=0, dtype=np.uint8)
    for page, deletion in zip(mine, deletions, strict=True):
        substituted = row[:-1] + (page != theirs).view(np.uint8)
        row += deletion
        np.minimum(row[1:], substituted, out=row[1:])
        for step, insertion in enumerate(insertions):
            np.minimum(row[step + 1], row[step] + insertion, out=row[step + 1])
    distances: Ints = row[-1]
    return distances


def _text_similarity(these: Ints, those: Ints, similar: Rows) -> Floats:
    """The paper's dp between the pages at the same step, indexed by this vector, step and that vector."""
    width = these.shape[1]
    # One column for each pair of a page and a step in `those`, so that the size of the site doesn't matter.
    keys, columns = np.unique(those.T * width + np.arange(width)[:, None], return_inverse=True)
    views, pages, cosines = _close_pages(these.ravel(), similar)
    wanted = pages * width + views % width
    places = keys.searchsorted(wanted) % len(keys)
    found = keys[places] == wanted
    table = np.zeros((len(these), len(keys)), np.float32)
    table[views[found] // width, places[found]] = cosines[found]
    return table.take(columns.reshape(width, -1), axis=1)


def _close_pages(pages: Ints, similar: Rows) -> tuple[Ints, Ints, Floats]:
    """Entries of a position in `pages`, a page close to it or the page itself, and their cosine."""
    views = np.flatnonzero(pages != NOWHERE)
    pages = pages[views]
    ends = similar.starts[pages + 1]
    lengths = ends - similar.starts[pages]
    entries = np.arange(lengths.sum()) + (ends - lengths.cumsum()).repeat(lengths)
    return (
        np.concatenate([views, views.repeat(lengths)]),
        np.concatenate([pages, similar.columns[entries]]),
        np.concatenate([np.ones(len(views), np.float32), similar.values[entries]]),
    )
