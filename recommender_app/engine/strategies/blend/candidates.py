"""The candidates for one trail and the evidence on each. Serving and training both get them here."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recommender_app.engine.arrays import Bools, Floats, Ints
from recommender_app.engine.model import LONGEST_TRAIL
from recommender_app.engine.strategies.blend import features
from recommender_app.engine.strategies.blend.tables import Tables, context_key

SPARE_ROW = 0


class Candidates(NamedTuple):
    """Pages in ascending order, each with a row of the evidence.

    The first is a stand-in, numbered -1. Its row takes what is said about pages that are no candidates.
    """

    pages: Ints

    def rows_of(self, pages: Ints) -> Ints:
        rows = self.pages.searchsorted(pages)
        rows[self.pages.take(rows, mode="clip") != pages] = SPARE_ROW
        return rows


class Step(NamedTuple):
    """What a TRAIL feature is given."""

    tables: Tables
    trail: list[int]
    candidates: Candidates
    likenesses: Floats  # of the candidates, in text and links: a row for the current page and each of EARLIER

    def likeness(self, row: int) -> Floats | float:
        """0 where the trail is too short to have that page."""
        return self.likenesses[row] if row < len(self.likenesses) else 0


# What one page, or one pair of pages, says: the part of the evidence, the pages, and a row for each of them.
Listed = tuple[str, Ints, Floats]


def gather(
    tables: Tables, trail: list[int], unblocked: Bools, linked: Ints, extra: Sequence[int] = ()
) -> tuple[Candidates, Floats]:
    """No candidate is blocked, linked or on the trail. The `extra` pages are proposed too."""
    recent = trail[-LONGEST_TRAIL:]
    current, earlier = recent[-1], _earlier(recent)
    lists: list[Listed] = [("current", tables.ahead.pages[current], tables.ahead.values[current])]
    lists += _contexts(tables, current, earlier)
    proposed = set(extra)
    for _, pages, _ in lists:
        proposed.update(pages.tolist())
    if earlier:  # or a side step would end the visitor's topic
        proposed.update(tables.closest[earlier[0]].tolist())
    proposed.difference_update(trail, linked.tolist())
    candidates = _unblocked(proposed, unblocked)

    for part, page in zip(features.EARLIER, earlier, strict=False):
        lists.append((part, tables.around.pages[page], tables.around.values[page]))
    # A pushed page may be newer than the tables. `Ranking` ignores the row that it gets here.
    vectors = tables.vectors.take(candidates.pages, 0, mode="clip")
    likenesses = tables.vectors.take([current, *earlier], 0).dot(vectors.T)
    return candidates, _evidence(Step(tables, recent, candidates, likenesses), lists)


def _earlier(trail: list[int]) -> list[int]:
    """The pages that EARLIER names, as far as the trail has them."""
    return [trail[-2], trail[-3], trail[0]] if len(trail) > 2 else trail[:-1]


def _contexts(tables: Tables, current: int, earlier: list[int]) -> list[Listed]:
    keys, contexts, found = tables.context_keys, tables.contexts, []
    for step, page in enumerate(earlier):
        key = context_key(step, page, current, len(tables.pages))
        row = keys.searchsorted(key)
        if row < len(keys) and keys.item(row) == key:
            found.append((f"with_{features.EARLIER[step]}", contexts.pages[row], contexts.values[row]))
    return found


def _unblocked(proposed: set[int], unblocked: Bools) -> Candidates:
    pages = np.fromiter([-1, *proposed], np.int32, len(proposed) + 1)
    pages.sort()
    is_kept = unblocked.take(pages)
    is_kept[SPARE_ROW] = True
    return Candidates(pages[is_kept])


def _evidence(step: Step, lists: list[Listed]) -> Floats:
    tables, candidates, columns = step.tables, step.candidates, step.tables.columns
    evidence = np.zeros((len(candidates.pages), len(columns.names)), np.float32)
    # One search for all lists is quicker than one for each.
    rows, start = candidates.rows_of(np.concatenate([pages for _, pages, _ in lists])), 0
    for part, pages, values in lists:
        evidence[rows[start : start + len(pages)], columns.parts[part]] = values
        start += len(pages)
    evidence[:, columns.parts["page"]] = tables.pages.take(candidates.pages, 0, mode="clip")
    evidence[:, columns.parts["current_page"]] = tables.pages[step.trail[-1]]
    for column, name in columns.of_trail:
        evidence[:, column] = features.TRAIL[name](step)
    return evidence
