"""The one function that every door gets its tips from."""

from asyncio import get_running_loop
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import import_string
from django.utils.translation import get_language, gettext, gettext_noop

from recommender_app.conf import cached_per_settings, conf
from recommender_app.engine.model import LONGEST_TRAIL, NOWHERE
from recommender_app.engine.strategies import BUILT_IN, Guarded, Pick, Strategy, Trail, choose
from recommender_app.engine.strategies.base import Why
from recommender_app.serving.live import POLL_SECONDS
from recommender_app.serving.snapshot import Snapshot
from recommender_app.serving.worker import worker

REASONS: dict[str, str] = {
    Why.PUSHED: gettext_noop("pushed"),
    Why.POPULAR: gettext_noop("often read"),
    Why.SIMILAR: gettext_noop("similar text"),
    Why.INTEREST: gettext_noop("close to what you read"),
    Why.VARIETY: gettext_noop("something different"),
    Why.LINKED_NEARBY: gettext_noop("linked nearby"),
    Why.NEW: gettext_noop("new"),
    Why.READ_AFTER: gettext_noop("often read after %(page)s"),
    Why.READ_WITH: gettext_noop("often read with %(page)s"),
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
    pages = list(map(snapshot.index_at, urls))
    if not pages or pages[-1] == NOWHERE:
        return []
    pages = [page for page, _ in groupby(page for page in pages if page != NOWHERE)]
    return describe(snapshot, picks_for(snapshot, Trail(pages[-LONGEST_TRAIL:]), count, chosen))


def picks_for(snapshot: Snapshot, trail: Trail, count: int, strategy: Strategy | None = None) -> list[Pick]:
    if not snapshot.loaded or count <= 0:
        return []
    return choose(strategy or strategy_named(None), snapshot.loaded.model, trail, snapshot.rules, count)


def describe(snapshot: Snapshot, picks: Sequence[Pick]) -> list[Tip]:
    if not snapshot.loaded:
        return []
    label, language, tips = snapshot.loaded.label, get_language(), []
    for page, why, source in picks:
        if source == NOWHERE or why not in REASONS:
            reason = _reason(why, language)
        elif snapshot.rules.blocked.item(source):  # its title may no longer be public
            reason = _reason(Why.INTEREST, language)
        else:
            reason = _reason(why, language) % {"page": label(source)[1]}
        tips.append(Tip(*label(page), reason))
    return tips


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
