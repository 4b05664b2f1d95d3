"""Everything that making a box needs, as read from the database at one moment."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from html import escape

import numpy as np
from django.db.models import Q

from recommender_app.catalogue.addresses import Address, address_hash, parse
from recommender_app.engine.model import NOWHERE, Model
from recommender_app.engine.strategies import Rules
from recommender_app.models import Build, Page, Push, State, Status, database

REMEMBERED = 10_000  # pages or addresses in each of a worker's caches


class Loaded:
    def __init__(self, build: Build, model: Model) -> None:
        self.build, self.model, pages = build, model, model.pages
        self.label = label = lru_cache(REMEMBERED)(lambda page: (pages.paths[page], pages.titles[page]))
        self.escaped = lru_cache(REMEMBERED)(lambda page: tuple(map(escape, label(page))))


@dataclass(frozen=True, eq=False)
class Snapshot:
    state: State
    loaded: Loaded | None
    rules: Rules
    # Addresses whose status changed since the model was built, as in Addresses.ids; None if gone.
    changes: dict[int, int | None] = field(default_factory=dict)
    # Impersonal boxes that were made from this snapshot.
    markups: dict[Hashable, str] = field(default_factory=dict)

    @cached_property
    def find(self) -> Callable[[Address | None], int | None]:
        """The id of the public page that an address stands for, negative if it only redirects there."""
        changes, addresses = self.changes, self.loaded and self.loaded.model.addresses

        @lru_cache(REMEMBERED)
        def find(address: Address | None) -> int | None:
            if address is None:
                return None
            hashed = address_hash(address.site, address.key)
            if hashed in changes:
                return changes[hashed]
            return addresses.find(hashed) if addresses else None

        return find

    @cached_property
    def index_at(self) -> Callable[[str], int]:
        """The page of the model that a URL stands for."""
        find, pages = self.find, self.loaded and self.loaded.model.pages
        return lru_cache(REMEMBERED)(
            lambda url: pages.index_of(abs(find(parse(url)) or 0)) if pages else NOWHERE
        )

    def page_id(self, address: Address | None) -> int | None:
        """The public page that a visitor at this address sees.

        Whoever stays at an address that redirects everyone else is looking at something private.
        """
        found = self.find(address)
        return found if found and found > 0 else None


def read_snapshot(state: State, loaded: Loaded | None, previous: Snapshot | None) -> Snapshot:
    pages = Page.objects.using(database())
    since, changes = loaded.build.version if loaded else -1, {}
    if previous and previous.loaded is loaded and previous.state.version < state.version:
        since, changes = max(since, previous.state.version - 1), dict(previous.changes)
    rows = pages.filter(version__gt=since).values_list("pk", "site", "key", "status", "alias_of")
    for page_id, site, key, status, alias_of in rows:
        found = page_id if status == Status.PUBLIC else alias_of
        changes[address_hash(site, key)] = -found if found and status == Status.REDIRECT else found
    return Snapshot(state, loaded, _read_rules(loaded) if loaded else Rules(np.zeros(0, bool)), changes)


def _read_rules(loaded: Loaded) -> Rules:
    ids = loaded.model.pages.ids
    gone = Q(version__gt=loaded.build.version) & ~Q(status=Status.PUBLIC)
    hidden = Page.objects.using(database()).filter(gone | Q(withdrawn=True)).values_list("pk", flat=True)
    pushes = Push.objects.using(database()).filter(page__status=Status.PUBLIC).values_list("page", "strength")
    strengths = {loaded.model.pages.index_of(page_id): strength for page_id, strength in pushes}
    strengths.pop(NOWHERE, None)
    return Rules(np.isin(ids, list(hidden)), strengths)
