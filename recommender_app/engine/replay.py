"""Goes through past sessions step by step, as the visitor did."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from recommender_app.engine.model import LONGEST_TRAIL, Model, Pages
from recommender_app.engine.strategies import Rules, Strategy, Trail, choose


class Past(NamedTuple):
    """One session."""

    pages: list[int]
    times: list[int]  # in seconds
    clicked: list[bool]

    def wanted_after(self, length: int, pages: Pages) -> list[int]:
        """The pages opened later, unaided, that were neither seen by then nor linked from there."""
        known = {*self.pages[:length], *pages.links.row(self.pages[length - 1])[0].tolist()}
        rest = zip(self.pages[length:], self.clicked[length:], strict=True)
        return [page for page, by_tip in rest if page not in known and not by_tip]

    def trail(self, length: int, shown: Sequence[Sequence[int]]) -> Trail:
        start = max(length - LONGEST_TRAIL, 0)
        return Trail(self.pages[start:length], self.times[start:length], lambda step: shown[start + step])


class Moment(NamedTuple):
    trail: list[int]
    wanted: list[int]


def moments(sessions: Iterable[Past], pages: Pages) -> Iterator[Moment]:
    """The steps at which a tip could have helped."""
    for past in sessions:
        for length in range(1, len(past.pages)):
            if wanted := past.wanted_after(length, pages):
                yield Moment(past.pages[:length][-LONGEST_TRAIL:], wanted)


def tips(strategy: Strategy, model: Model, rules: Rules, trail: Trail, count: int) -> list[int]:
    return [pick.page for pick in choose(strategy, model, trail, rules, count)]


def boxes(
    strategy: Strategy, model: Model, rules: Rules, past: Past, count: int, steps: int
) -> list[list[int]]:
    """The box at each of the first `steps`, with the earlier boxes in its trail."""
    shown: list[list[int]] = []
    for length in range(1, steps + 1):
        shown.append(tips(strategy, model, rules, past.trail(length, shown), count))
    return shown


def is_hit(strategy: Strategy, model: Model, rules: Rules, moment: Moment, count: int = 3) -> bool:
    box = tips(strategy, model, rules, Trail(moment.trail), count) if moment.trail else []
    return any(page in moment.wanted for page in box)
