"""A push's forecast, and what came of it."""

import random
import time
from collections.abc import Iterator
from typing import NamedTuple

from recommender_app.engine.data.sessions import Past
from recommender_app.engine.evaluation.forecast import MOST_STEPS, Forecaster
from recommender_app.engine.model import NOWHERE, Pages
from recommender_app.models import Push
from recommender_app.reports.traffic import Traffic
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.store.strategies import strategy_named
from recommender_app.store.views import as_sessions, as_table, counted_views

RECENT_VIEWS = 30_000


class Result(NamedTuple):
    boxes: int
    shown: int
    clicks: int
    is_complete: bool


def forecaster(snapshot: Snapshot | None, page_id: int) -> Forecaster | None:
    """None if the page is not in the live model."""
    if not snapshot or not snapshot.loaded:
        return None
    model = snapshot.loaded.model
    if (page := model.pages.index_of(page_id)) == NOWHERE:
        return None
    return Forecaster(strategy_named(snapshot.strategy), model, snapshot.rules, page, _recent(model.pages))


def period_of(push: Push) -> tuple[int, int]:
    """Since it began or was last changed, in milliseconds."""
    since = max(push.changed, push.starts or push.changed).timestamp()
    until = min(push.ends.timestamp() if push.ends else time.time() + 1, time.time() + 1)
    return int(since * 1000), int(until * 1000)


def result_of(push: Push) -> Result:
    traffic = Traffic.between(*period_of(push))
    _, shown, clicks = traffic.of_page(push.page_id)
    return Result(traffic.total("boxes"), shown, clicks, traffic.is_complete)


def _recent(pages: Pages) -> Iterator[Past]:
    """In the order of their ids, which is a random one. Without traffic, all pages land alike."""
    sessions = as_sessions(as_table(counted_views().order_by("-time")[:RECENT_VIEWS]), pages.index_by_id)
    if len(sessions):
        return iter(sessions)
    landings = random.Random(0).sample(range(len(pages)), min(len(pages), MOST_STEPS))
    return (Past([page], [0], [False]) for page in landings)
