"""What a rebuild starts from, and what it hands to each strategy's `fit`."""

from collections.abc import Callable
from dataclasses import dataclass

from recommender_app.engine.arrays import Ints
from recommender_app.engine.data.content import Content
from recommender_app.engine.data.counts import Counts, Period
from recommender_app.engine.data.sessions import Sessions
from recommender_app.engine.model import Addresses, Pages


@dataclass(frozen=True)
class Catalogue:
    pages: Pages
    addresses: Addresses
    newcomers: Ints  # pages that came after the first model, oldest first


@dataclass(frozen=True)
class SiteData:
    pages: Pages
    newcomers: Ints
    content: Content
    counts: Counts  # of all views
    recent: Sessions  # the newest sessions, newest first
    period: Period
    checkpoint: Callable[[], None]  # call it between long steps: a rebuild that was replaced stops there
