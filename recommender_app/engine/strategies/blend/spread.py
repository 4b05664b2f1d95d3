"""Picks candidates that are each likely, yet unlikely to serve the same reader."""

from math import inf

from recommender_app.engine.arrays import Floats
from recommender_app.engine.strategies.blend.candidates import SPARE_ROW, Candidates
from recommender_app.engine.strategies.blend.tables import Lists


def spread(interest: Floats, candidates: Candidates, overlap: Lists, count: int) -> list[int]:
    """The rows of the tips, best first. `overlap` has what showing a page takes off other pages' interest."""
    interest = interest.copy()
    interest[SPARE_ROW] = -inf
    rows: list[int] = []
    for _ in range(min(count, len(interest) - 1)):
        if rows:
            shown = candidates.pages.item(rows[-1])
            if shown < len(overlap.pages):  # a newer page has no readers yet
                interest[candidates.rows_of(overlap.pages[shown])] -= overlap.values[shown]
            interest[rows[-1]] = -inf
        rows.append(int(interest.argmax()))
    return rows
