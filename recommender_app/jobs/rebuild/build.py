from collections.abc import Callable
from typing import NamedTuple

from recommender_app.catalogue.store import adopt_unnamed_site
from recommender_app.conf import conf
from recommender_app.engine.building.assembly import STAGES, Catalogue, build_model
from recommender_app.engine.building.clusters import with_clusters
from recommender_app.engine.evaluation.missing_links import missing_links
from recommender_app.engine.model import Model
from recommender_app.jobs.rebuild.gate import objection_to
from recommender_app.jobs.rebuild.reading import read_catalogue, read_texts
from recommender_app.jobs.rebuild.shards import Plan, Tally, sum_of_shards
from recommender_app.models import State
from recommender_app.progress import JobError, Progress, silent
from recommender_app.store import builds
from recommender_app.store.strategies import needs_map, serves_from_map


class Start(NamedTuple):
    """What a rebuild settles before it counts."""

    version: int
    catalogue: Catalogue
    plan: Plan

    @classmethod
    def read(cls) -> "Start":
        adopt_unnamed_site()
        version, catalogue = State.read().version, read_catalogue()
        if catalogue is None:
            raise JobError(
                "The catalogue is empty. Run recommender_crawl first, or import pages with --pages."
            )
        return cls(version, catalogue, Plan.make())


def rebuild(progress: Progress = silent, force: bool = False) -> str:
    """Build a model and put it live. Until that last step, the live model stays as it is."""
    return complete(Start.read(), progress, force)


def complete(
    start: Start, progress: Progress, force: bool, counted: Callable[[int], Tally | None] = lambda shard: None
) -> str:
    """Counts those shards that no other process has `counted`."""
    total = sum_of_shards(start.plan, start.catalogue.pages.index_by_id, progress, counted)
    model = learn(start, total, progress)
    if _uses_map():
        progress("Training the map", 0, None)
        model = with_clusters(model)
    objection = "" if force else objection_to(model, total.recent)
    progress("Storing the model", 0, None)
    build = builds.save(
        model, start.version, start.plan.views, objection, missing_links(total.recent, model.pages)
    )
    progress("Going live", 0, None)
    if not objection:
        builds.put_live(build)
    builds.remove_old_builds()
    if objection:
        raise JobError(
            f"Model {build.pk} is kept but not live: {objection}. "
            "If that is as it should be, run recommender_rebuild --force."
        )
    return f"Model {build.pk} is live: {build.pages:,} pages and {build.views:,} views."


def learn(start: Start, total: Tally, progress: Progress) -> Model:
    progress("Learning", 0, STAGES)
    return build_model(
        start.catalogue,
        read_texts(start.catalogue.pages),
        total.counts,
        total.recent,
        start.plan.period,
        lambda stage: progress("Learning", stage, STAGES),
    )


def _uses_map() -> bool:
    state = State.read()
    return state.wants_map or serves_from_map(state) or any(map(needs_map, conf().STRATEGY_OPTIONS))
