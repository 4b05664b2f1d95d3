"""A push's forecast, and what came of it."""

import random
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import FloatField, QuerySet, Sum
from django.db.models.functions import Cast, Greatest
from django.utils import timezone

from recommender_app.engine.data.sessions import Past
from recommender_app.engine.evaluation.forecast import MOST_STEPS, Forecaster
from recommender_app.engine.model import NOWHERE, Pages
from recommender_app.models import Push, PushDay, database
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.store.days import day_of, is_counted_since
from recommender_app.store.strategies import strategy_named
from recommender_app.store.views import as_sessions, as_table, counted_views

RECENT_VIEWS = 30_000
FEWEST_VIEWS = 30  # fewer may all be the editor's own, of the page that is pushed
FIGURES = ("boxes", "shown", "clicks")


class RunResult(NamedTuple):
    since: datetime
    strength: float
    boxes: int
    shown: int
    clicks: int


class Result(NamedTuple):
    boxes: int
    shown: int
    clicks: int
    is_complete: bool
    runs: list[RunResult]


def forecaster(snapshot: Snapshot | None, page_id: int) -> Forecaster | None:
    """None if the page is not in the live model."""
    if not snapshot or not snapshot.loaded:
        return None
    model = snapshot.loaded.model
    if (page := model.pages.index_of(page_id)) == NOWHERE:
        return None
    return Forecaster(strategy_named(snapshot.strategy), model, snapshot.rules, page, _recent(model.pages))


def with_results(pushes: QuerySet[Push]) -> Any:
    """Gives each its `boxes`, `shown`, `clicks` and `real_share`, over all of its runs."""
    summed: QuerySet[Any] = pushes.annotate(**{name: Sum(f"days__{name}", default=0) for name in FIGURES})
    return summed.annotate(
        real_share=Cast("shown", FloatField()) / Greatest("boxes", 1, output_field=FloatField())
    )


def result_of(push: Push) -> Result:
    runs, days = push.runs(timezone.now()), PushDay.objects.using(database()).filter(push=push)
    rows: Any = days.values_list("since").annotate(Sum("boxes"), Sum("shown"), Sum("clicks"))
    sums = {since: own for since, *own in rows}
    by_run = [RunResult(_moment(run.since), run.strength, *sums.get(run.since, (0, 0, 0))) for run in runs]
    boxes, shown, clicks = (sum(getattr(run, name) for run in by_run) for name in FIGURES)
    return Result(boxes, shown, clicks, not runs or is_counted_since(day_of(runs[0].since)), by_run)


def _moment(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, timezone.get_default_timezone())


def _recent(pages: Pages) -> Iterator[Past]:
    """In the order of their ids, which is a random one. Without enough traffic, all pages land alike."""
    views = as_table(counted_views().order_by("-time")[:RECENT_VIEWS])
    if len(views) >= FEWEST_VIEWS and len(sessions := as_sessions(views, pages.index_by_id)):
        return iter(sessions.for_replay(len(pages)))
    landings = random.Random(0).sample(range(len(pages)), min(len(pages), MOST_STEPS))
    return (Past([page], [0], [False]) for page in landings)
