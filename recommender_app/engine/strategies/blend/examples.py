"""Training examples: what each step's candidates looked like to counts that had not seen that session."""

import random
from collections.abc import Iterator

import numpy as np

from recommender_app.engine.data.counts import Movement
from recommender_app.engine.data.sessions import Past, Sessions
from recommender_app.engine.data.site import SiteData
from recommender_app.engine.model import LONGEST_TRAIL, Pages
from recommender_app.engine.strategies import Rules
from recommender_app.engine.strategies.blend.candidates import gather
from recommender_app.engine.strategies.blend.ranker_training import Example
from recommender_app.engine.strategies.blend.rates import Rates
from recommender_app.engine.strategies.blend.table_building import STORED, evidence_tables

FOLDS = 10
FEWEST_VIEWS = 300
LARGE_FOLD = 60_000  # views; taken where that leaves four fifths of them to count
# A further fold costs a table of its own, so it is only taken while there are fewer examples than this.
ENOUGH_EXAMPLES = 70_000
LARGE_SITE = 20_000  # pages, from which a table takes so long that half as many will do
NEXT_PAGE_WORTH = 1.5
# Without the tip, a clicked page would have been opened some steps later. If it left the examples at once,
# the ranker would see only the visitors who passed a good tip by, and learn to doubt it.
STILL_WANTED = 0.7  # the chance, at each further step


def examples(site: SiteData, credited: Sessions) -> list[Example]:
    """Holds out one slice of time after another, newest first. `credited` is `recent`, less idle clicks."""
    found: list[Example] = []
    pages, movement, recent = site.pages, site.counts.movement, site.recent
    views = int(movement.views.sum())
    if views < FEWEST_VIEWS:
        return found
    folds = recent.starts[:-1] // (LARGE_FOLD if views >= 5 * LARGE_FOLD else views // FOLDS + 1)
    for fold in np.unique(folds)[:FOLDS]:
        inside, outside = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        rest = (movement - Movement.of(recent.take(inside), len(pages), site.period)).with_clicks_credited()
        rates = Rates(rest, site.content)
        found += _examples_in(credited.take(inside), credited.take(outside), rates, pages)
        if len(found) >= ENOUGH_EXAMPLES / (2 if len(pages) >= LARGE_SITE else 1):
            break
    return found


def _examples_in(held_out: Sessions, others: Sessions, rates: Rates, pages: Pages) -> Iterator[Example]:
    tables = evidence_tables(rates, others, np.unique(held_out.pages))
    rules, dice = Rules(np.zeros(len(pages), bool)), random.Random(0)
    for trail, wanted, opened in (step for past in held_out for step in _steps(past, pages, dice)):
        unblocked, linked = rules.limits(pages, trail[-1])
        candidates, evidence = gather(
            tables, trail, unblocked, np.append(linked, opened) if opened else linked
        )
        rows = candidates.rows_of(np.array(wanted, np.int32))
        worth = np.zeros(len(evidence), np.float32)
        worth[rows] = 1
        worth[rows[0]] = NEXT_PAGE_WORTH
        if np.count_nonzero(worth[1:]):  # without the spare row
            yield Example(evidence[1:].astype(STORED), worth[1:])


def _steps(past: Past, pages: Pages, dice: random.Random) -> Iterator[tuple[list[int], list[int], list[int]]]:
    """Along the visitor's own path: the trail, the wanted pages, and the clicked ones that no longer are."""
    trail: list[int] = []
    clicked: list[int] = []
    pending: list[int] = []
    for length, (page, by_tip) in enumerate(zip(past.pages, past.clicked, strict=True), 1):
        if by_tip and trail:
            clicked.append(page)
            pending.append(page)
            continue
        trail.append(page)
        pending = [one for one in pending if dice.random() < STILL_WANTED]
        known = {*past.pages[:length], *pages.links.row(page)[0].tolist()}
        if wanted := [one for one in past.pages[length:] if one not in known] + pending:
            yield trail[-LONGEST_TRAIL:], wanted, [one for one in clicked if one not in pending]
