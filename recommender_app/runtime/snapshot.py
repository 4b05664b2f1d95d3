"""Everything that making a box needs, as read from the database at one moment."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import inf

import numpy as np

from recommender_app.catalogue.addresses import Address, address_hash, hash63, parse
from recommender_app.engine.model import NOWHERE
from recommender_app.engine.strategies import Rules
from recommender_app.models import Experiment, Page, State, Status, database
from recommender_app.models.comparisons import NO_BOX
from recommender_app.store.loaded import REMEMBERED, Loaded
from recommender_app.store.rules import read_rules
from recommender_app.store.strategies import default_of
from recommender_app.tracking.preview import is_preview_pass

EVERYONE = State.Audience.EVERYONE.value


@dataclass(frozen=True, eq=False)
class Snapshot:
    state: State
    loaded: Loaded | None
    rules: Rules
    lapses: float  # when a rule starts or ends
    strategy: str  # the default; empty for that of the settings
    experiment: Experiment | None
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

    def treatment(self, session: int | None = None, preview_pass: str = "") -> tuple[int, str]:
        """The arm that a session is in, or 0, and its strategy, or NO_BOX."""
        audience, experiment = self.state.audience, self.experiment
        if audience != EVERYONE:
            may_see = audience == State.Audience.PREVIEW and is_preview_pass(preview_pass)
            return 0, self.strategy if may_see else NO_BOX
        if not experiment or session is None:
            return 0, self.strategy
        # The session's id is random and travels in the trail, so every worker finds the same arm.
        place = hash63(f"{experiment.pk} {session}") % len(experiment.arms)
        return experiment.arm_numbers[place], experiment.arms[place]

    @property
    def differs_by_visitor(self) -> bool:
        """Whether some visitors must not see the default box, not even for a moment."""
        audience = self.state.audience
        return audience == State.Audience.PREVIEW or (audience == EVERYONE and self.experiment is not None)


def read_snapshot(state: State, loaded: Loaded | None, previous: Snapshot | None) -> Snapshot:
    pages = Page.objects.using(database())
    since, changes = loaded.build.version if loaded else -1, {}
    if previous and previous.loaded is loaded and previous.state.version < state.version:
        since, changes = max(since, previous.state.version - 1), dict(previous.changes)
    rows = pages.filter(version__gt=since).values_list("pk", "site", "key", "status", "alias_of")
    for page_id, site, key, status, alias_of in rows:
        found = page_id if status == Status.PUBLIC else alias_of
        changes[address_hash(site, key)] = -found if found and status == Status.REDIRECT else found
    rules, lapses = read_rules(loaded) if loaded else (Rules(np.zeros(0, bool)), inf)
    running = (
        Experiment.objects.using(database()).get(pk=state.experiment_id) if state.experiment_id else None
    )
    return Snapshot(state, loaded, rules, lapses, default_of(state), running, changes)
