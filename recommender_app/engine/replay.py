"""Goes through past sessions step by step, as the visitor did."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from recommender_app.engine.model import LONGEST_TRAIL, Model, Pages
from recommender_app.engine.strategies import Rules, Strategy, Trail, choose


class Moment(NamedTuple):
    trail: list[int]
    wanted: list[int]  # pages opened later, unaided, that were neither seen before nor linked from here


def moments(sessions: Iterable[tuple[list[int], list[bool]]], pages: Pages) -> Iterator[Moment]:
    """The steps at which a tip could have helped."""
    for visited, clicked in sessions:
        for length in range(1, len(visited)):
            known = {*visited[:length], *pages.links.row(visited[length - 1])[0].tolist()}
            rest = zip(visited[length:], clicked[length:], strict=True)
            if wanted := [page for page, by_tip in rest if page not in known and not by_tip]:
                yield Moment(visited[:length][-LONGEST_TRAIL:], wanted)


def is_hit(strategy: Strategy, model: Model, rules: Rules, moment: Moment, count: int = 3) -> bool:
    picks = choose(strategy, model, Trail(moment.trail), rules, count) if moment.trail else []
    return any(pick.page in moment.wanted for pick in picks)
