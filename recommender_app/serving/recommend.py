"""Tips for a site's own code, and their reasons in words."""

import datetime
from asyncio import get_running_loop
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from django.utils.translation import get_language, gettext, gettext_noop, override

from recommender_app.catalogue.addresses import parse
from recommender_app.catalogue.objects import Addressable, url_of
from recommender_app.conf import cached_per_settings
from recommender_app.engine.model import LONGEST_TRAIL
from recommender_app.engine.strategies.base import Why
from recommender_app.engine.strategies.baselines import Popular
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.runtime.worker import worker
from recommender_app.serving.query import Choice, Query, Selection, tips_for
from recommender_app.store.strategies import fitted_for, strategy_named

POLL_SECONDS = 1.0
REASONS: dict[str, str] = {
    Why.PUSHED: gettext_noop("pushed"),
    Why.POPULAR: gettext_noop("often read"),
    Why.SIMILAR: gettext_noop("similar text"),
    Why.INTEREST: gettext_noop("close to what you read"),
    Why.VARIETY: gettext_noop("something different"),
    Why.LINKED_NEARBY: gettext_noop("linked nearby"),
    Why.PINNED: gettext_noop("pinned"),
    Why.RELATED: gettext_noop("chosen by the editors"),
    Why.HANDED: gettext_noop("fits what you were looking for"),
    Why.SAME_PATH: gettext_noop("read by visitors on a path like yours"),
    Why.SAME_SECTION: gettext_noop("in the same section"),
    Why.OFTEN_LINKED: gettext_noop("linked from several pages"),
    Why.NEW: gettext_noop("new"),
    Why.READ_AFTER: gettext_noop("often read after %(page)s"),
    Why.READ_WITH: gettext_noop("often read with %(page)s"),
}


class Tip(NamedTuple):
    url: str
    title: str
    reason: str
    summary: str = ""
    image: str = ""
    date: datetime.date | None = None
    section: str = ""
    extra: Mapping[str, str] = {}


def recommend(
    urls: Sequence[Addressable],
    count: int = 3,
    strategy: str | None = None,
    only: str | Iterable[str] | None = None,
    section: str | None = None,
    max_age_days: int | None = None,
) -> list[Tip]:
    """Tips for a session that visited these addresses, oldest first. Records nothing.

    Addresses that are not pages are passed over. If the last one is not a page, there are no tips.
    Without any address, the strategy "popular" gives the most read pages.
    """
    if isinstance(urls, str):
        raise TypeError("recommend() takes a list of addresses, not one address.")
    # A mistake is an error, also without a model.
    selection = Selection.of(strategy, only, section, max_age_days)
    addresses = [parse(url_of(url)) for url in urls]
    snapshot = current_snapshot()
    if not snapshot or not snapshot.loaded:
        return []
    found, name = [abs(snapshot.find(address) or 0) for address in addresses], strategy or snapshot.strategy
    if not found and isinstance(strategy_named(name), Popular):
        return describe(tips_for(snapshot, Query(selection, count, [], False, language=get_language())))
    if not found or not found[-1]:
        return []
    pages = [page_id for page_id, _ in groupby(filter(None, found))]
    if not worker().is_running:  # fitting takes too long for a request
        snapshot.loaded.model = fitted_for(snapshot.loaded.model, name)
    query = Query(selection, count, pages[-LONGEST_TRAIL:], left_out=pages[:-LONGEST_TRAIL])
    return describe(tips_for(snapshot, query))


def describe(choices: Sequence[Choice], language: str | None = None) -> list[Tip]:
    language, tips = language or get_language(), []
    for choice in choices:
        if choice.source_title and choice.why in REASONS:
            reason = choice.source_title.join(_around_title(choice.why, language))
        else:
            reason = _reason(choice.why, language)
        url, title, summary, image, date, section, extra = choice.card
        tips.append(Tip(url, title, reason, summary, image, date, section, dict(extra)))
    return tips


@cached_per_settings(256)
def _reason(why: str, language: str | None) -> str:
    with override(language):
        return gettext(REASONS[why]) if why in REASONS else why


@cached_per_settings(256)
def _around_title(why: str, language: str | None) -> list[str]:
    return (_reason(why, language) % {"page": "\0"}).split("\0")


def current_snapshot() -> Snapshot | None:
    """In a web worker the background thread does the reading; elsewhere the caller does."""
    live = worker().live
    if worker().is_running and not (live.is_outdated and _may_query()):
        return live.trusted()
    if live.is_outdated or live.age > POLL_SECONDS or not live.latest():
        live.read_database(may_copy=not worker().is_running)
    return live.latest()


def _may_query() -> bool:
    try:
        get_running_loop()
    except RuntimeError:
        return True
    return False
