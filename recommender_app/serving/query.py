"""The one function that every door gets its tips from."""

import datetime
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

from recommender_app.catalogue.addresses import first_site
from recommender_app.catalogue.patterns import tidy
from recommender_app.engine.cards import NO_DATE, Card, name_number
from recommender_app.engine.model import LONGEST_TRAIL, NOWHERE, Pages
from recommender_app.engine.strategies import Pick, Trail, choose
from recommender_app.engine.strategies.base import Why
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.store.filters import Filters
from recommender_app.store.groups import in_language
from recommender_app.store.model_files import Loaded
from recommender_app.store.path_index import needs_search
from recommender_app.store.strategies import strategy_named

MOST_PATTERNS = 20
MOST_SEARCHES = 4  # of those patterns, the ones for which all paths have to be read
LONGEST_PATTERN = 500
SAME_SECTION = "same"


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
        if only is None and section is None and max_age_days is None:
            return cls(str(strategy or ""))
        return cls(str(strategy or ""), _patterns(only), str(section or "").strip(), _days(max_age_days))

    def filters(self, pages: Pages, current: int) -> Filters:
        """Without a page to go by, the same section is any."""
        section = name_number(self.section) if self.section else None
        if self.section == SAME_SECTION:
            section = None if current == NOWHERE else pages.section_numbers.item(current)
        if self.max_age_days is None:
            return Filters(self.only, section)
        return Filters(
            self.only, section, max(datetime.date.today().toordinal() - self.max_age_days, NO_DATE + 1)
        )


def _patterns(only: str | Iterable[str] | None) -> tuple[str, ...]:
    typed = only.split() if isinstance(only, str) else list(map(str, only or ()))
    if len(typed) > MOST_PATTERNS or any(len(pattern) > LONGEST_PATTERN for pattern in typed):
        raise ValueError(f"only takes at most {MOST_PATTERNS} patterns of {LONGEST_PATTERN} characters.")
    patterns = tuple(map(tidy, typed))
    if sum(map(needs_search, patterns)) > MOST_SEARCHES:
        raise ValueError(f"only takes at most {MOST_SEARCHES} patterns that have a * before their end.")
    return patterns


def _days(given: int | str | None) -> int | None:
    if given is None or given == "":
        return None
    if not str(given).strip().isdecimal():
        raise ValueError("max_age_days must be a whole number of 0 or more.")
    return int(given)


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
    may_explore: bool = False  # whether what the visitor does with the box is recorded, to learn from


class Choice(NamedTuple):
    page_id: int
    card: Card
    why: str
    source_title: str = ""  # of the page that the reason names
    is_exploring: bool = False


def tips_for(snapshot: Snapshot, query: Query) -> list[Choice]:
    if not (loaded := snapshot.loaded) or query.count <= 0:
        return []
    pages, selection, rules = loaded.model.pages, query.selection, snapshot.rules
    indexes, group = pages.indexes_of(query.pages), None
    if query.is_on_page:
        if indexes[-1] == NOWHERE:
            return []
    elif (group := _group(loaded, query, indexes)) is None:
        return []
    else:
        indexes = [
            page if page != NOWHERE and pages.groups.item(page) == group else NOWHERE for page in indexes
        ]
    trail = _trail(pages, query, indexes)
    if selection.only or selection.section or selection.max_age_days is not None:
        rules = snapshot.rules_with(selection.filters(pages, trail.current))
    if query.left_out or group is not None:
        left_out = [page for page in pages.indexes_of(query.left_out) if page != NOWHERE]
        rules = rules.for_this_box(left_out=left_out, off_page_group=group)
    strategy = strategy_named(selection.strategy or snapshot.strategy)
    return [_choice(snapshot, pick) for pick in choose(strategy, loaded.model, trail, rules, query.count)]


def links_to(snapshot: Snapshot, source_id: int, target_id: int) -> bool:
    if not snapshot.loaded:
        return False
    pages = snapshot.loaded.model.pages
    source = pages.index_of(source_id)
    return source != NOWHERE and pages.index_of(target_id) in pages.links.row(source)[0]


def _group(loaded: Loaded, query: Query, indexes: list[int]) -> int | None:
    """For an address that is no page: of the editions in its language, or else of all, the one last read."""
    editions = loaded.editions.get(query.site or first_site(), {})
    possible = [editions[name] for name in in_language(editions, query.language or "") or editions]
    read = [loaded.model.pages.groups.item(page) for page in reversed(indexes) if page != NOWHERE]
    return next((group for group in [*read, *possible] if group in possible), None)


def _trail(pages: Pages, query: Query, indexes: list[int]) -> Trail:
    """In terms of the model."""
    places = [place for place, index in enumerate(indexes) if index != NOWHERE]

    def shown(step: int) -> list[int] | None:
        ids = query.shown(places[step])
        return None if ids is None else [tip for tip in map(pages.index_of, ids) if tip != NOWHERE]

    handed = [(index, age) for page_id, age in query.handed if (index := pages.index_of(page_id)) != NOWHERE]
    times = [query.times[place] for place in places]
    return Trail([indexes[place] for place in places], times, shown, handed, query.may_explore)


def _choice(snapshot: Snapshot, pick: Pick) -> Choice:
    assert snapshot.loaded
    page, why, source, is_exploring = pick
    page_id, card = snapshot.loaded.model.pages.ids.item(page), snapshot.loaded.card
    source_title = ""
    if source != NOWHERE and not snapshot.rules.blocked.item(source):
        source_title = card(source).title
    elif source != NOWHERE and why in (Why.READ_AFTER, Why.READ_WITH):  # its title may no longer be public
        why = Why.INTEREST
    return Choice(page_id, card(page), why, source_title, is_exploring)
