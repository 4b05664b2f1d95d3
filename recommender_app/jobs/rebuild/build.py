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
from recommender_app.words import either, joined
from recommender_app.words import words as _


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
            terminal = "The catalogue is empty. Run recommender_crawl first, or import pages with --pages."
            raise JobError(either(terminal, _("The catalogue is empty. Crawl the site first.")))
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
        advice = either(
            "If that is as it should be, run recommender_rebuild --force.",
            _("If that is as it should be, put it live in the list of models under System."),
        )
        kept = _("Model %(model)s is kept but not live: %(reason)s.", model=str(build.pk), reason=objection)
        raise JobError(joined(" ", [kept, advice]))
    if held:
        return _(
            "Model %(model)s is ready. Model %(held)s is held live until you release it in the admin.",
            model=str(build.pk),
            held=str(held),
        )
    sizes = {"pages": build.pages, "views": build.views}
    return _("Model %(model)s is live: %(pages)s pages and %(views)s views.", model=str(build.pk), **sizes)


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
