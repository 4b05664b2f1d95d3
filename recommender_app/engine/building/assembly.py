"""Puts a model together."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from recommender_app.engine.arrays import Ints
from recommender_app.engine.building import network, training
from recommender_app.engine.building.content import Content
from recommender_app.engine.building.counts import Counts, Period
from recommender_app.engine.building.matrices import to_rows
from recommender_app.engine.building.rates import Rates
from recommender_app.engine.building.sample import training_sample
from recommender_app.engine.building.sessions import Sessions
from recommender_app.engine.building.tables import evidence_tables, overlap_table
from recommender_app.engine.building.trials import trials
from recommender_app.engine.model import Addresses, Blending, ClusterMap, Model, Neighbours, Pages
from recommender_app.engine.strategies import Rules
from recommender_app.engine.strategies.blend import rank

LANDING_TIPS = 4
STAGES = 4


@dataclass(frozen=True)
class Catalogue:
    pages: Pages
    addresses: Addresses
    newcomers: Ints  # pages that came after the first model, oldest first


def build_model(
    catalogue: Catalogue,
    texts: Iterable[str],
    counts: Counts,
    recent: Sessions,
    period: Period,
    stage_done: Callable[[int], None] = lambda stage: None,
) -> Model:
    """`recent` has the newest sessions, newest first. The same input gives the same bytes."""
    pages = catalogue.pages
    # The matrices are too small to gain from threads, and sums would depend on their number.
    with threadpool_limits(1):
        content = Content.of(pages, texts)
        stage_done(1)
        learned = network.fit(training.examples(pages, content, counts.movement, recent, period))
        stage_done(2)
        rates = Rates(counts.movement, content)
        evidence = evidence_tables(rates, recent, np.arange(len(pages)))
        stage_done(3)
        overlap = overlap_table(rates)
        blending = Blending(evidence, learned, overlap, overlap, trials(catalogue.newcomers, counts, content))
        blending = replace(blending, landing=_landing(blending, pages))
        stage_done(4)
    similar, sample = to_rows(content.similar, np.float32), training_sample(recent)
    return Model(pages, catalogue.addresses, counts.usage(), similar, blending, sample, ClusterMap.unbuilt())


def _landing(blending: Blending, pages: Pages) -> Neighbours:
    rules, boxes = Rules(np.zeros(len(pages), bool)), []
    for page in range(len(pages)):
        ranked = rank(blending, pages, [page], rules, LANDING_TIPS)
        boxes.append(ranked + [(page, 0)] * (LANDING_TIPS - len(ranked)))
    table = np.array(boxes, np.int32)
    return Neighbours(table[:, :, 0].copy(), table[:, :, 1].astype(np.uint8))
