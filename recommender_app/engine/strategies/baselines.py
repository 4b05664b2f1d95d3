"""Two strategies to measure the others against."""

from dataclasses import dataclass

import numpy as np

from recommender_app.engine.arrays import best
from recommender_app.engine.model import Model
from recommender_app.engine.strategies.base import Pick, Rules, Strategy, Trail, Why
from recommender_app.engine.strategies.matches import most_read


@dataclass(frozen=True)
class Popular(Strategy):
    """The pages that occur in the most sessions."""

    name = "popular"

    def recommend(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        return most_read(model, trail, rules, count)


@dataclass(frozen=True)
class Similar(Strategy):
    """The pages whose text is closest to the current page's."""

    name = "similar"

    def recommend(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        neighbours, cosines = model.similar.row(trail.pages[-1])
        scores = rules.pushed(np.zeros(len(model.pages)))
        scores[neighbours] += cosines
        pages = best(scores, rules.unvisited(model, trail) & (scores > 0), count)
        return [rules.pick(page, Why.SIMILAR) for page in pages]
