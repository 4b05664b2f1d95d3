"""The one function that every door gets its tips from."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

from recommender_app.catalogue.patterns import tidy
from recommender_app.engine.cards import Card
from recommender_app.engine.model import LONGEST_TRAIL, NOWHERE
from recommender_app.engine.strategies import Pick, Trail, choose
from recommender_app.engine.strategies.base import Why
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.store.strategies import strategy_named

MOST_PATTERNS = 20
LONGEST_PATTERN = 500


class Selection(NamedTuple):
    """Which pages a box may hold, and how they are chosen."""

    strategy: str = ""  # empty for the default
    only: tuple[str, ...] = ()
    section: str = ""
    max_age_days: int | None = None

    @classmethod
    def of(
        cls,
        strategy: str | None = None,
        only: str | Iterable[str] | None = None,
        section: str | None = None,
        max_age_days: int | str | None = None,
    ) -> Self:
        """From a caller's options. Raises ValueError for one that makes no sense."""
        strategy_named(strategy)
        patterns = only.split() if isinstance(only, str) else list(map(str, only or ()))
        if len(patterns) > MOST_PATTERNS or any(len(pattern) > LONGEST_PATTERN for pattern in patterns):
            raise ValueError(f"only takes at most {MOST_PATTERNS} patterns of {LONGEST_PATTERN} characters.")
        days = None if max_age_days is None or max_age_days == "" else int(max_age_days)
        if days is not None and days < 0:
            raise ValueError("max_age_days must be 0 or more.")
        return cls(str(strategy or ""), tuple(map(tidy, patterns)), str(section or ""), days)


class Query(NamedTuple):
    """Pages are ids here."""

    selection: Selection
    count: int  # type: ignore[assignment]
    pages: Sequence[int]  # oldest first
    is_on_page: bool = True  # whether the last of them is the current page
    site: str = ""  # with the language, for a box that has no page to go by
    language: str | None = None
    times: Sequence[int] = range(0, 30 * LONGEST_TRAIL, 30)  # in seconds, at least one for each page
    # The tips that a step displayed. None stands for the box that the strategy itself would have made.
    shown: Callable[[int], Sequence[int] | None] = lambda step: None
    handed: Sequence[tuple[int, int]] = ()  # pages that the site handed in, and how many views ago
    left_out: Sequence[int] = ()


class Choice(NamedTuple):
    page_id: int
    card: Card
    why: str
    source_title: str = ""  # of the page that the reason names
    is_exploring: bool = False


def tips_for(snapshot: Snapshot, query: Query) -> list[Choice]:
    if not snapshot.loaded or query.count <= 0 or not query.is_on_page:
        return []
    model, rules = snapshot.loaded.model, snapshot.rules
    if not (trail := _trail(snapshot, query)):
        return []
    if query.left_out:
        left_out = [page for page in model.pages.indexes_of(query.left_out) if page != NOWHERE]
        rules = rules.for_this_box(left_out=left_out)
    strategy = strategy_named(query.selection.strategy or snapshot.strategy)
    return [_choice(snapshot, pick) for pick in choose(strategy, model, trail, rules, query.count)]


def links_to(snapshot: Snapshot, source_id: int, target_id: int) -> bool:
    if not snapshot.loaded:
        return False
    pages = snapshot.loaded.model.pages
    source = pages.index_of(source_id)
    return source != NOWHERE and pages.index_of(target_id) in pages.links.row(source)[0]


def _trail(snapshot: Snapshot, query: Query) -> Trail | None:
    """In terms of the model. None if that lacks the current page."""
    assert snapshot.loaded
    pages = snapshot.loaded.model.pages
    indexes = pages.indexes_of(query.pages)
    if indexes[-1] == NOWHERE:
        return None
    places = [place for place, index in enumerate(indexes) if index != NOWHERE]

    def shown(step: int) -> list[int] | None:
        ids = query.shown(places[step])
        return None if ids is None else [tip for tip in map(pages.index_of, ids) if tip != NOWHERE]

    handed = [(index, age) for page_id, age in query.handed if (index := pages.index_of(page_id)) != NOWHERE]
    return Trail(
        [indexes[place] for place in places], [query.times[place] for place in places], shown, handed
    )


def _choice(snapshot: Snapshot, pick: Pick) -> Choice:
    assert snapshot.loaded
    page, why, source = pick
    page_id, card = snapshot.loaded.model.pages.ids.item(page), snapshot.loaded.card
    if source == NOWHERE:
        return Choice(page_id, card(page), why, "", why == Why.NEW)
    if snapshot.rules.blocked.item(source):  # its title may no longer be public
        return Choice(page_id, card(page), Why.INTEREST if why in (Why.READ_AFTER, Why.READ_WITH) else why)
    return Choice(page_id, card(page), why, card(source).title)
