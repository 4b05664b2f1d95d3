"""What a strategy's boxes are worth. docs/testing.md defines each measure."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np

from recommender_app.engine.arrays import Bools, Floats, Ints
from recommender_app.engine.data.matrices import to_matrix
from recommender_app.engine.evaluation.classes import Classes
from recommender_app.engine.evaluation.intervals import Estimate, distinct_share, ratio, share
from recommender_app.engine.evaluation.steps import Answers, Steps
from recommender_app.engine.model import NOWHERE, Model

MOST_VISITED = 10


class Scores:
    """One strategy's scores at each step, which any part of the steps can be summed up from."""

    def __init__(self, steps: Steps, answers: Answers, model: Model, classes: Classes) -> None:
        self.steps, self.boxes, self.pages = steps, answers.boxes, len(model.pages)
        by_step = list(zip(steps.detours, answers.boxes.tolist(), strict=True))
        nearest = np.array(
            [min((ahead[tip] for tip in box if tip in ahead), default=-1) for ahead, box in by_step]
        )
        self.hit, self.saved = nearest >= 0, np.maximum(nearest, 0)
        self.next_hit = np.array([next(iter(ahead), None) in box for ahead, box in by_step])
        self.accepted = _accepted(answers.boxes, steps.next, classes)
        peeked = _closest_first(answers.pools, steps.next, classes)[:, : answers.boxes.shape[1]]
        self.accepted_as_published = _accepted(peeked, steps.next, classes)
        self.tips = (answers.boxes != NOWHERE).sum(axis=1)
        most_visited = np.argsort(-model.usage.sessions, kind="stable")[:MOST_VISITED]
        self.popular_tips = np.isin(answers.boxes, most_visited).sum(axis=1)
        self.overlap = sum(_overlaps(answers.boxes, model), np.zeros(len(by_step)))

    def by_part(self) -> dict[str, dict[str, Any]]:
        landing = self.steps.is_landing
        parts = {"all": np.ones_like(landing), "landing": landing, "later": ~landing}
        return {name: self._summed(part) for name, part in parts.items()}

    def lead_over(self, other: "Scores") -> Estimate | None:
        """The difference in hit rate, on the same sessions."""
        return ratio(self.hit.astype(int) - other.hit, self.steps.could_help, self.steps.session)

    def _summed(self, part: Bools) -> dict[str, Any]:
        session, counted, tips = self.steps.session, part & self.steps.could_help, self.tips * part
        shown = (self.boxes != NOWHERE) & part[:, None]
        return {
            "hit": share(self.hit & part, counted, session),
            "next": share(self.next_hit & part, counted, session),
            "steps_saved": ratio(self.saved * part, counted, session),
            "acceptance": [share(by_k & part, part, session) for by_k in self.accepted.T],
            "acceptance_as_published": [
                share(by_k & part, part, session) for by_k in self.accepted_as_published.T
            ],
            "boxes": share(tips > 0, part, session),
            "catalogue": distinct_share(self.boxes[shown], session[shown.nonzero()[0]], self.pages),
            "overlap": share(self.overlap * part, tips * (tips - 1), session),
            "top_ten": share(self.popular_tips * part, tips, session),
        }


def _accepted(tips: Ints, opened: Ints, classes: Classes) -> Bools:
    """Column k - 1: whether one of the first k tips is in the class of the page that was opened next."""
    in_class = (classes.numbers[tips] == classes.numbers[opened, None]) & (tips != NOWHERE)
    accepted: Bools = np.logical_or.accumulate(in_class, axis=1)
    return accepted


def _closest_first(pools: Ints, opened: Ints, classes: Classes) -> Ints:
    """Equation 2 of Velásquez and Palade."""
    steps, places = (pools != NOWHERE).nonzero()
    closeness = np.full(pools.shape, -1.0)
    closeness[steps, places] = classes.cosines(opened[steps], pools[steps, places])
    return np.take_along_axis(pools, np.argsort(-closeness, axis=1, kind="stable"), axis=1)


def _overlaps(boxes: Ints, model: Model) -> Iterator[Floats]:
    """For each ordered pair of places: the share of one tip's readers who also read the other."""
    together, readers = to_matrix(model.usage.together), np.maximum(model.usage.sessions, 1)
    for one, other in permutations(boxes.T, 2):
        yield together[one, other] / readers[one] * (np.minimum(one, other) != NOWHERE)
