"""Training the map of `clusters` on 50,000 sessions."""

import time

import numpy as np

from benchmarks.generated import TOPIC_PAGES, GeneratedSite
from benchmarks.table import row
from recommender_app.engine.arrays import Rows, starts_of
from recommender_app.engine.data.sessions import Sessions
from recommender_app.engine.strategies.clusters.behaviour import Behaviours
from recommender_app.engine.strategies.clusters.peaks import trained_map
from recommender_app.engine.strategies.clusters.sample import MOST_VECTORS, training_sample

LIMIT = 60
SIZES = (1000, 100_000)
VIEWS = 1_200_000  # one session in four is long enough


def run(projects: object = None) -> None:
    for size in SIZES:
        site = GeneratedSite(size)
        sample, similar = _sample(site), _same_topic(site)
        start = time.perf_counter()
        trained_map(sample, similar)
        row(f"{len(sample):,} sessions, {size:,} pages", time.perf_counter() - start, "the limit", LIMIT, "s")


def _sample(site: GeneratedSite) -> Behaviours:
    session_ids, times, pages = site.views(VIEWS)
    times += site.dice.integers(0, 25_000, len(times))
    sample = training_sample(Sessions.cut(session_ids, times, pages, np.zeros(len(pages), bool)))
    assert len(sample) == MOST_VECTORS
    return sample


def _same_topic(site: GeneratedSite) -> Rows:
    """Makes each page close to the others of its topic, which saves reading their texts."""
    pages = np.arange(site.size)[:, None]
    topics = pages // TOPIC_PAGES * TOPIC_PAGES + np.arange(TOPIC_PAGES)
    others = topics[topics != pages].astype(np.int32)
    return Rows(starts_of([TOPIC_PAGES - 1] * site.size), others, site.dice.random(len(others), np.float32))
