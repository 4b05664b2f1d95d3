"""Training examples: what each step's candidates looked like to counts that had not seen that session."""

from collections.abc import Iterator

import numpy as np

from recommender_app.engine.data.counts import Movement
from recommender_app.engine.data.sessions import Sessions, moments
from recommender_app.engine.data.site import SiteData
from recommender_app.engine.model import Pages
from recommender_app.engine.strategies import Rules
from recommender_app.engine.strategies.blend.candidates import gather
from recommender_app.engine.strategies.blend.ranker_training import Example
from recommender_app.engine.strategies.blend.rates import Rates
from recommender_app.engine.strategies.blend.table_building import STORED, evidence_tables

FOLDS = 10
FEWEST_VIEWS = 300
LARGE_FOLD = 60_000  # views; taken where that leaves four fifths of them to count
# A further fold costs a table of its own, so it is only taken while there are fewer examples than this.
ENOUGH_EXAMPLES = 35_000
NEXT_PAGE_WORTH = 1.5


def examples(site: SiteData) -> list[Example]:
    """Holds out one slice of time after another, newest first."""
    found: list[Example] = []
    pages, movement, recent = site.pages, site.counts.movement, site.recent
    views = int(movement.views.sum())
    if views < FEWEST_VIEWS:
        return found
    folds = recent.starts[:-1] // (LARGE_FOLD if views >= 5 * LARGE_FOLD else views // FOLDS + 1)
    for fold in np.unique(folds)[:FOLDS]:
        held_out, others = (recent.take(np.flatnonzero(mask)) for mask in (folds == fold, folds != fold))
        rates = Rates(movement - Movement.of(held_out, len(pages), site.period), site.content)
        found += _examples_in(held_out, others, rates, pages)
        if len(found) >= ENOUGH_EXAMPLES:
            break
    return found


def _examples_in(held_out: Sessions, others: Sessions, rates: Rates, pages: Pages) -> Iterator[Example]:
    tables = evidence_tables(rates, others, np.unique(held_out.pages))
    rules = Rules(np.zeros(len(pages), bool))
    for trail, wanted in moments(held_out, pages):
        candidates, evidence = gather(tables, trail, *rules.limits(pages, trail[-1]))
        rows = candidates.rows_of(np.array(wanted, np.int32))
        worth = np.zeros(len(evidence), np.float32)
        worth[rows] = 1
        worth[rows[0]] = NEXT_PAGE_WORTH
        if np.count_nonzero(worth[1:]):  # without the spare row
            yield Example(evidence[1:].astype(STORED), worth[1:])
