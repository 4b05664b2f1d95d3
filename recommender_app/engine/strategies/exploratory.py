"""Hollink, van Someren, ten Hagen, Hilgersom and Rövekamp, "The SeniorGezond Recommender"."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Literal, get_args, get_origin

import numpy as np

from recommender_app.engine.arrays import Bools, Floats, Ints, best
from recommender_app.engine.model import Model
from recommender_app.engine.strategies.base import Pick, Rules, Strategy, Trail, Why

# The paper only says "based on the median". This share gives its example's threshold.
THRESHOLD_SHARE = 0.6
# Pairs that never met must be farther apart than any that did, and no site has this many sessions.
FAR = 1e9


@dataclass(frozen=True)
class Exploratory(Strategy):
    """Raise interest near the pages that a visitor chose, then spread the tips over what is interesting."""

    name = "exploratory"

    delta_other: float = 1.0
    delta_recommended: float = 2.0
    delta_selected: float = 3.0
    initial: Literal["popular", "uniform"] = "popular"
    distance: Literal["usage", "text"] = "usage"
    selection: Literal["spread", "greedy", "epsilon-greedy"] = "spread"
    epsilon: float = 0.1

    def __post_init__(self) -> None:
        for option in fields(self):
            name, hint, value = option.name, option.type, getattr(self, option.name)
            if get_origin(hint) is Literal:
                if value not in get_args(hint):
                    raise ValueError(f"{name} must be one of {', '.join(get_args(hint))}, not {value!r}.")
            elif not isinstance(value, int | float) or not 0 <= value < np.inf:
                raise ValueError(f"{name} must be a number of 0 or more, not {value!r}.")
        if self.epsilon > 1:
            raise ValueError(f"epsilon must be at most 1, not {self.epsilon!r}.")

    def recommend(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        _, shown = self.follow(model, trail, rules, count)
        first = Why.INTEREST if len(trail.pages) > 1 or self.initial == "uniform" else Why.POPULAR
        rest = Why.VARIETY if self.selection == "spread" else first
        draws = self._draws(trail, len(shown)) if self.selection == "epsilon-greedy" else [None] * len(shown)
        return [
            rules.pick(page, rest if rank else first)
            if draws[rank] is None
            else Pick(page, Why.VARIETY, is_exploring=True)
            for rank, page in enumerate(shown)
        ]

    def follow(self, model: Model, trail: Trail, rules: Rules, count: int) -> tuple[Floats, Sequence[int]]:
        """The interest in each page at the end of the trail, and the tips there."""
        interest = self.initial_interest(model, rules)
        shown: Sequence[int] = ()
        for step, page in enumerate(trail.pages):
            interest = normalise(self.update(model, interest, page, shown), interest.sum())
            displayed = trail.shown(step) if step + 1 < len(trail.pages) else None
            if displayed is None:
                so_far = trail._replace(pages=trail.pages[: step + 1])
                # Rounded, so that equal values that came about in another order still tie.
                displayed = self.select(model, interest.round(11), so_far, rules, count)
            shown = displayed
        return interest, shown

    def initial_interest(self, model: Model, rules: Rules) -> Floats:
        size = len(model.pages)
        interest = model.usage.share if self.initial == "popular" else np.full(size, 1 / size)
        return rules.pushed(interest, self.delta_other)

    def distances(self, model: Model, page: int) -> tuple[Ints, Floats]:
        """The pages that are nearer to `page` than FAR, and the distance to each."""
        if self.distance == "text":
            others, cosines = model.similar.row(page)
            return others, 1 / cosines.astype(np.float64)
        others, together = model.usage.together.row(page)
        return others, model.usage.sessions[page] / together

    def update(self, model: Model, interest: Floats, selected: int, shown: Sequence[int]) -> Floats:
        rejected = [page for page in shown if page != selected]
        change = np.full(len(interest), -self.delta_other if rejected else self.delta_other, np.float64)
        if rejected:
            to_rejected = np.full(len(interest), FAR)
            for page in rejected:
                others, distances = self.distances(model, page)
                to_rejected[others] = np.minimum(to_rejected[others], distances)
            others, distances = self.distances(model, selected)
            change[others[distances < to_rejected[others]]] = self.delta_other
        change[rejected] = -self.delta_recommended
        change[selected] = -self.delta_selected
        return interest + change

    def select(self, model: Model, interest: Floats, trail: Trail, rules: Rules, count: int) -> list[int]:
        current = trail.pages[-1]
        allowed = rules.allowed(model, current)
        if self.selection == "spread":
            in_group = model.pages.groups == model.pages.groups[current]
            return self._spread(model, interest, allowed & (interest >= threshold(interest[in_group])), count)
        if self.selection == "greedy":
            return best(interest, allowed, count)
        return self._epsilon_greedy(interest, allowed, trail, count)

    def _spread(self, model: Model, interest: Floats, candidates: Bools, count: int) -> list[int]:
        picked: list[int] = []
        total_distance = np.zeros(len(interest))
        while len(picked) < count and candidates.any():
            farthest = total_distance == np.where(candidates, total_distance, 0).max()
            picked += best(interest, candidates & farthest, 1)
            candidates[picked[-1]] = False
            others, distances = self.distances(model, picked[-1])
            from_picked = np.full(len(interest), FAR)
            from_picked[others] = distances
            total_distance += from_picked
        return picked

    def _epsilon_greedy(self, interest: Floats, allowed: Bools, trail: Trail, count: int) -> list[int]:
        picked: list[int] = []
        for draw in self._draws(trail, min(count, int(np.count_nonzero(allowed)))):
            if draw is None:
                picked += best(interest, allowed, 1)
            else:
                options = np.flatnonzero(allowed)
                picked.append(int(options[int(draw * len(options))]))
            allowed[picked[-1]] = False
        return picked

    def _draws(self, trail: Trail, count: int) -> list[float | None]:
        """For each place in the box, a random number below 1 if it gets a random tip."""
        dice = random.Random(hash(tuple(zip(trail.pages, trail.times, strict=False))))
        return [dice.random() if dice.random() < self.epsilon else None for _ in range(count)]


def normalise(interest: Floats, total: float) -> Floats:
    """Shift all values by the same amount, so that they add up to `total` again."""
    shifted: Floats = interest + (total - interest.sum()) / len(interest)
    return shifted


def threshold(interest: Floats) -> float:
    # Sorting beats np.median's partition here, because so many values are equal.
    ordered = np.sort(interest)
    median = (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2
    return float(ordered[0] + THRESHOLD_SHARE * (median - ordered[0]))
