from collections.abc import Callable, Sequence
from typing import NamedTuple

from recommender_app.catalogue.store import adopt_unnamed_site
from recommender_app.conf import conf
from recommender_app.engine.build import build_model, finished
from recommender_app.engine.data.site import Catalogue
from recommender_app.engine.evaluation.missing_links import missing_links
from recommender_app.engine.model import Model
from recommender_app.engine.strategies import Strategy
from recommender_app.jobs.rebuild.gate import objection_to
from recommender_app.jobs.rebuild.holding import held_model
from recommender_app.jobs.rebuild.reading import read_catalogue, read_texts
from recommender_app.jobs.rebuild.shards import Plan, Tally, sum_of_shards
from recommender_app.models import State
from recommender_app.progress import JobError, Progress, silent
from recommender_app.store import builds
from recommender_app.store.strategies import in_use, known_names, usable


class Start(NamedTuple):
    """What a rebuild settles before it counts."""

    version: int
    catalogue: Catalogue
    plan: Plan

    @classmethod
    def read(cls, holds_out: bool = True) -> "Start":
        adopt_unnamed_site()
        version, catalogue = State.read().version, read_catalogue()
        if catalogue is None:
            raise JobError(
                "The catalogue is empty. Run recommender_crawl first, or import pages with --pages."
            )
        return cls(version, catalogue, Plan.make(holds_out=holds_out))


def rebuild(progress: Progress = silent, force: bool = False) -> str:
    """Build a model and put it live. Until that last step, the live model stays as it is."""
    return complete(Start.read(), progress, force)


def complete(
    start: Start, progress: Progress, force: bool, counted: Callable[[int], Tally | None] = lambda shard: None
) -> str:
    """Counts those shards that no other process has `counted`."""
    total = sum_of_shards(start.plan, start.catalogue.pages.index_by_id, progress, counted)
    model = learn(start, total, _wanted(State.read()), progress)
    objection = "" if force else objection_to(model, start.plan)
    progress("Storing the model", 0, None)
    build = builds.save(
        model,
        start.version,
        start.plan.views,
        start.plan.unseen_since,
        objection,
        missing_links(total.recent, model.pages),
    )
    progress("Going live", 0, None)
    held = None if force else held_model()
    if not (objection or held):
        builds.put_live(build)
    builds.remove_old_builds()
    if objection:
        raise JobError(
            f"Model {build.pk} is kept but not live: {objection}. "
            "If that is as it should be, run recommender_rebuild --force."
        )
    if held:
        return f"Model {build.pk} is ready. Model {held} is held live until you release it in the admin."
    return f"Model {build.pk} is live: {build.pages:,} pages and {build.views:,} views."


def learn(start: Start, total: Tally, wanted: Sequence[Strategy], progress: Progress) -> Model:
    """Fits every known strategy. The slow part of fitting is done only for those that are `wanted`."""
    by_name = {strategy.name: strategy for strategy in [*wanted, *usable(known_names())]}
    model = build_model(
        start.catalogue,
        read_texts(start.catalogue.pages),
        total.counts,
        total.recent,
        start.plan.period,
        [by_name[name] for name in sorted(by_name)],
        lambda done, stages: progress("Learning", done, stages),
    )
    for strategy in wanted:
        if not strategy.is_ready(model):
            progress(f"Fitting {strategy.name}", 0, None)
            model = finished(model, strategy)
    return model


def _wanted(state: State) -> list[Strategy]:
    """The strategies that are in use or that the settings name, or all if the admin has asked for that."""
    named = known_names() if state.wants_map else [conf().STRATEGY, *conf().STRATEGY_OPTIONS]
    return [*in_use(state), *usable(named)]
