"""The hand-made baseline of Hollink et al."""

from dataclasses import dataclass

import numpy as np

from recommender_app.engine.arrays import best
from recommender_app.engine.model import Model
from recommender_app.engine.strategies.base import Pick, Rules, Strategy, Trail, Why

FADING = 0.7  # with each further view
NEXT_IN_LIST = 0.98


@dataclass(frozen=True)
class Manual(Strategy):
    """Editors' related pages and pages that the site handed in, each fading with every further view."""

    name = "manual"
    may_be_filled_up = False
    may_say_more_later = True

    def without_trail(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        return self.recommend(model, trail, rules, count)

    def recommend(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        chosen = hand_picked(trail, rules, len(trail.pages))
        scores = rules.pushed(np.zeros(len(model.pages), np.float32))
        scores[list(chosen)] += [weight for weight, _ in chosen.values()]
        pages = best(scores, rules.unvisited(model, trail) & (scores > 0), count)
        return [rules.pick(page, chosen[page][1] if page in chosen else Why.PUSHED) for page in pages]


def hand_picked(trail: Trail, rules: Rules, steps: int) -> dict[int, tuple[float, str]]:
    """The weight and reason of each page that was handed in, or is related to one of the last `steps`."""
    found = [(page, age, place, Why.HANDED) for place, (page, age) in enumerate(trail.handed)]
    for age, source in enumerate(trail.pages[: -steps - 1 : -1]):
        found += [(page, age, place, Why.RELATED) for place, page in enumerate(rules.related.get(source, ()))]
    chosen: dict[int, tuple[float, str]] = {}
    for page, age, place, why in found:
        weight, first_reason = chosen.get(page, (0, why))
        chosen[page] = weight + FADING**age * NEXT_IN_LIST**place, first_reason
    return chosen
