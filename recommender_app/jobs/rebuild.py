import numpy as np

from recommender_app.catalogue.store import adopt_unnamed_site
from recommender_app.engine.building.counts import Counts
from recommender_app.engine.building.matrices import to_rows
from recommender_app.engine.building.text import similar_pages
from recommender_app.engine.model import Model
from recommender_app.jobs.reading import read_catalogue, read_shard, read_texts
from recommender_app.models import State, View
from recommender_app.reporting import JobError, Progress, silent
from recommender_app.serving import model_store

VIEWS_PER_SHARD = 500_000


def rebuild(progress: Progress = silent) -> str:
    """Build a model and put it live. Until that last step, the live model stays as it is."""
    adopt_unnamed_site()
    version = State.read().version
    catalogue = read_catalogue()
    if catalogue is None:
        raise JobError("The catalogue is empty. Run recommender_crawl first, or import pages with --pages.")
    pages, views = catalogue.pages, View.objects.count()
    shards = views // VIEWS_PER_SHARD + 1
    counts = None
    for shard in range(shards):
        progress("Rebuilding", shard, shards + 2)
        part = Counts.of(read_shard(shard, shards, pages.index_by_id), len(pages))
        counts = part if counts is None else counts + part
    assert counts
    progress("Rebuilding", shards, shards + 2)
    similar = to_rows(similar_pages(read_texts(pages), pages.groups), np.float32)
    progress("Rebuilding", shards + 1, shards + 2)
    build = model_store.save(Model(pages, catalogue.addresses, counts.usage(), similar), version, views)
    model_store.put_live(build)
    progress("Rebuilding", shards + 2, shards + 2)
    return f"Model {build.pk} is live: {len(pages):,} pages and {views:,} views."
