"""The one function that every door gets its tips from."""

from asyncio import get_running_loop
from collections.abc import Sequence
from typing import NamedTuple

from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import import_string
from django.utils.translation import get_language, gettext, gettext_noop

from recommender_app.catalogue.addresses import parse
from recommender_app.conf import cached_per_settings, conf
from recommender_app.engine.model import NOWHERE
from recommender_app.engine.strategies import BUILT_IN, Guarded, Pick, Step, Strategy, choose
from recommender_app.engine.strategies.base import Why
from recommender_app.serving.live import POLL_SECONDS
from recommender_app.serving.snapshot import Snapshot
from recommender_app.serving.worker import worker
from recommender_app.tracking.trail import MOST_STEPS

ASSUMED_STEP_SECONDS = 30
REASONS: dict[str, str] = {
    Why.PUSHED: gettext_noop("pushed"),
    Why.POPULAR: gettext_noop("often read"),
    Why.SIMILAR: gettext_noop("similar text"),
    Why.INTEREST: gettext_noop("close to what you read"),
    Why.VARIETY: gettext_noop("something different"),
}


class Tip(NamedTuple):
    url: str
    title: str
    reason: str


def recommend(urls: Sequence[str], count: int = 3, strategy: str | None = None) -> list[Tip]:
    """Tips for a session that visited these addresses, oldest first. Records nothing.

    Addresses that are not pages are passed over. If the last one is not a page, there are no tips.
    """
    if isinstance(urls, str):
        raise TypeError("recommend() takes a list of addresses, not one address.")
    chosen, snapshot = strategy_named(strategy), _current_snapshot()
    if not snapshot or not snapshot.loaded:
        return []
    index_of = snapshot.loaded.model.pages.index_of
    steps: list[Step] = []
    page = NOWHERE
    for url in urls:
        page = index_of(abs(snapshot.find(parse(url)) or 0))
        if page != NOWHERE and not (steps and steps[-1].page == page):
            steps.append(Step(page, len(steps) * ASSUMED_STEP_SECONDS))
    return (
        describe(snapshot, picks_for(snapshot, steps[-MOST_STEPS:], count, chosen)) if page != NOWHERE else []
    )


def picks_for(
    snapshot: Snapshot, steps: Sequence[Step], count: int, strategy: Strategy | None = None
) -> list[Pick]:
    if not snapshot.loaded or not steps or count <= 0:
        return []
    return choose(strategy or strategy_named(None), snapshot.loaded.model, steps, snapshot.rules, count)


def describe(snapshot: Snapshot, picks: Sequence[Pick]) -> list[Tip]:
    if not snapshot.loaded:
        return []
    pages, language = snapshot.loaded.model.pages, get_language()
    return [
        Tip(pages.paths[pick.page], pages.titles[pick.page], _reason(pick.why, language)) for pick in picks
    ]


@cached_per_settings(256)
def _reason(why: str, language: str | None) -> str:
    return gettext(REASONS[why]) if why in REASONS else why


@cached_per_settings(64)
def strategy_named(name: str | None) -> Strategy:
    name = name or conf().STRATEGY
    options = conf().STRATEGY_OPTIONS.get(name, {})
    if name not in BUILT_IN and "." not in name:
        raise ValueError(f"There is no strategy {name!r}. Choose {', '.join(BUILT_IN)}, or a dotted path.")
    try:
        return BUILT_IN[name](**options) if name in BUILT_IN else Guarded(import_string(name)(**options))
    except (ImportError, TypeError, ValueError) as error:
        raise ImproperlyConfigured(f"The strategy {name!r} cannot be made: {error}") from error


def _current_snapshot() -> Snapshot | None:
    """In a web worker the background thread does the reading; elsewhere the caller does."""
    live = worker().live
    if worker().is_running and not (live.is_outdated and _may_query()):
        return live.trusted()
    if live.is_outdated or live.age > POLL_SECONDS:
        live.refresh()
    return live.snapshot


def _may_query() -> bool:
    try:
        get_running_loop()
    except RuntimeError:
        return True
    return False
