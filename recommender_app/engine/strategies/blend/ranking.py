"""From a trail to its best candidates: gather, score, add appeal, push and spread."""

from dataclasses import dataclass

import numpy as np

from recommender_app.engine.model import Pages
from recommender_app.engine.strategies.base import Rules
from recommender_app.engine.strategies.blend.appeal import Appeal
from recommender_app.engine.strategies.blend.candidates import gather
from recommender_app.engine.strategies.blend.ranker import Ranker
from recommender_app.engine.strategies.blend.spread import spread
from recommender_app.engine.strategies.blend.tables import Lists, Tables

Ranked = list[tuple[int, int]]  # pages, each with the column of the evidence that is its reason


@dataclass(frozen=True)
class Ranking:
    tables: Tables
    ranker: Ranker
    overlap: Lists
    appeal: Appeal

    def best(self, pages: Pages, trail: list[int], rules: Rules, count: int) -> Ranked:
        unblocked, linked = rules.limits(pages, trail[-1])
        candidates, evidence = gather(self.tables, trail, unblocked, linked, rules.pushed_pages)
        interest = self.ranker.interest(evidence)
        interest += self.appeal.lift.take(candidates.pages, mode="clip")
        if rules.pushes and len(interest) > 1:
            # A page without evidence starts as an average candidate, or no sensible push could lift it.
            pushed = candidates.rows_of(np.array(rules.pushed_pages, np.int32))
            built = candidates.pages.searchsorted(len(self.tables.pages))
            interest[built:] = average = interest[1:built].mean() if built > 1 else 0
            interest[pushed] = np.maximum(interest[pushed], average) + rules.push_strengths
        rows = spread(interest, candidates, self.overlap, count)
        reasons = (evidence.take(rows, 0) * self.tables.columns.reason_weights).argmax(1)
        return list(zip(map(candidates.pages.item, rows), reasons.tolist(), strict=True))
