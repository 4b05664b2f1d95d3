"""Puts a model together, and lets each strategy fit its own arrays."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from recommender_app.engine.data.content import Content
from recommender_app.engine.data.counts import Counts, Period
from recommender_app.engine.data.matrices import to_rows
from recommender_app.engine.data.sessions import Sessions
from recommender_app.engine.data.site import Catalogue, SiteData
from recommender_app.engine.model import Model
from recommender_app.engine.strategies.base import Strategy

# The matrices are too small to gain from threads, and sums would depend on their number.
THREADS = 1


def build_model(
    catalogue: Catalogue,
    texts: Iterable[str],
    counts: Counts,
    recent: Sessions,
    period: Period,
    strategies: Sequence[Strategy],
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Model:
    """`recent` has the newest sessions, newest first. The same input gives the same bytes."""
    arrays, total = {}, len(strategies) + 1
    progress(0, total)
    with threadpool_limits(THREADS):
        content = Content.of(catalogue.pages, texts)
        for done, strategy in enumerate(strategies, 1):
            checkpoint = partial(progress, done, total)
            checkpoint()
            site = SiteData(catalogue.pages, catalogue.newcomers, content, counts, recent, period, checkpoint)
            arrays[strategy.name] = strategy.fit(site)
    pages, usage, similar = catalogue.pages, counts.usage(), to_rows(content.similar, np.float32)
    order = np.lexsort((-pages.links_in, -usage.sessions)).astype(np.int32)
    model = Model(
        pages, catalogue.addresses, usage, order, similar, content.small_vectors(), content.words, {}
    )
    return model.with_arrays(arrays)


def finished(model: Model, strategy: Strategy) -> Model:
    """The model with the slow part of this strategy's fitting done."""
    if not strategy.is_slow or strategy.is_ready(model):
        return model
    with threadpool_limits(THREADS):
        return model.with_arrays({strategy.name: strategy.finish(model)})
