"""Training examples: what each step's candidates looked like to counts that had not seen that session."""

from collections.abc import Iterator

import numpy as np

from recommender_app.engine.building.content import Content
from recommender_app.engine.building.counts import Movement, Period
from recommender_app.engine.building.network import Example
from recommender_app.engine.building.rates import Rates
from recommender_app.engine.building.sessions import Sessions
from recommender_app.engine.building.tables import evidence_tables
from recommender_app.engine.gathering import gather
from recommender_app.engine.model import Pages
from recommender_app.engine.replay import moments
from recommender_app.engine.strategies import Rules

FOLDS = 10
FEWEST_VIEWS = 300
LARGE_FOLD = 60_000  # views; taken where that leaves four fifths of them to count
# A further fold costs a table of its own, so it is only taken while there are fewer examples than this.
ENOUGH_EXAMPLES = 35_000
NEXT_PAGE_WORTH = 1.5


def examples(
    pages: Pages, content: Content, movement: Movement, recent: Sessions, period: Period
) -> list[Example]:
    """Holds out one slice of time after another, newest first."""
    found: list[Example] = []
    views = int(movement.views.sum())
    if views < FEWEST_VIEWS:
        return found
    folds = recent.starts[:-1] // (LARGE_FOLD if views >= 5 * LARGE_FOLD else views // FOLDS + 1)
    for fold in np.unique(folds)[:FOLDS]:
        held_out, others = (recent.take(np.flatnonzero(mask)) for mask in (folds == fold, folds != fold))
        rates = Rates(movement - Movement.of(held_out, len(pages), period), content)
        found += _examples_in(held_out, others, rates, pages)
        if len(found) >= ENOUGH_EXAMPLES:
            break
    return found


def _examples_in(held_out: Sessions, others: Sessions, rates: Rates, pages: Pages) -> Iterator[Example]:
    known = evidence_tables(rates, others, np.unique(held_out.pages))
    rules = Rules(np.zeros(len(pages), bool))
    for trail, wanted in moments(held_out, pages):
        candidates, evidence, rows = gather(known, trail, *rules.limits(pages, trail[-1]))
        worth = np.zeros(len(candidates), np.float32)
        worth.put(rows.take(wanted), 1)
        worth[rows[wanted[0]]] = NEXT_PAGE_WORTH
        if np.count_nonzero(worth[1:]):
            yield Example(evidence[1:], worth[1:])
