"""Everything that making a box needs, as it was at one moment. A request reads nothing else."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from recommender_app.catalogue.addresses import Address, address_hash, hash63
from recommender_app.engine.strategies import Rules
from recommender_app.models import State
from recommender_app.models.comparisons import NO_BOX
from recommender_app.runtime.facts import Facts
from recommender_app.store.filters import Filters
from recommender_app.store.model_files import REMEMBERED, Loaded
from recommender_app.store.strategies import default_of
from recommender_app.tracking.preview import is_preview_pass

EVERYONE, PREVIEW = State.Audience.EVERYONE.value, State.Audience.PREVIEW.value
FILTERS_TIMES_PAGES = 4_000_000  # what a worker remembers of filters takes at most 6 bytes for each
MOST_FILTERS, FEWEST_FILTERS = 1000, 16


@dataclass(frozen=True, eq=False)
class Snapshot:
    facts: Facts
    loaded: Loaded | None
    rules: Rules
    strategy: str  # the default; empty for that of the settings
    markups: dict[Hashable, Any] = field(default_factory=dict)  # impersonal boxes made from this snapshot

    @classmethod
    def of(cls, facts: Facts, loaded: Loaded | None) -> Self:
        rules = Rules(np.zeros(0, bool))
        if loaded:
            loaded = loaded.amended([one.amendment for one in facts.newer])
            rules = facts.rules.applied_to(loaded.model.pages, loaded.matching)
        return cls(facts, loaded, rules, default_of(State(strategy=facts.strategy)))

    @cached_property
    def find(self) -> Callable[[Address | None], int | None]:
        """The id of the public page that an address stands for, negative if it only redirects there."""
        changes, built = self.facts.changes, self.loaded and self.loaded.model.addresses

        @lru_cache(REMEMBERED)
        def find(address: Address | None) -> int | None:
            if address is None:
                return None
            hashed = address_hash(address.site, address.key)
            found = changes.find(hashed)
            return (built.find(hashed) if built and found is None else found) or None

        return find

    @cached_property
    def rules_with(self) -> Callable[[Filters], Rules]:
        """The rules for a box with these filters."""
        assert self.loaded
        rules, pages, matching = self.rules, self.loaded.model.pages, self.loaded.matching
        remembered = min(max(FILTERS_TIMES_PAGES // len(pages), FEWEST_FILTERS), MOST_FILTERS)
        return lru_cache(remembered)(lambda filters: rules.filtered(filters.matches(pages, matching)))

    def page_id(self, address: Address | None) -> int | None:
        """The public page that a visitor at this address sees.

        Whoever stays at an address that redirects everyone else is looking at something private.
        """
        found = self.find(address)
        return found if found and found > 0 else None

    def treatment(self, session: int | None = None, preview_pass: str = "") -> tuple[int, str]:
        """The arm that a session is in, or 0, and its strategy, or NO_BOX."""
        audience, experiment = self.facts.audience, self.facts.experiment
        if audience != EVERYONE:
            may_see = audience == PREVIEW and is_preview_pass(preview_pass)
            return 0, self.strategy if may_see else NO_BOX
        if not experiment or session is None:
            return 0, self.strategy
        # The session's id is random and travels in the trail, so every worker finds the same arm.
        place = hash63(f"{experiment.id} {session}") % len(experiment.arms)
        return experiment.arm_numbers[place], experiment.arms[place]

    @property
    def differs_by_visitor(self) -> bool:
        """Whether some visitors must not see the default box, not even for a moment."""
        audience = self.facts.audience
        return audience == PREVIEW or (audience == EVERYONE and self.facts.experiment is not None)
