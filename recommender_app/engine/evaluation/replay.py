"""Goes through past sessions step by step, as the visitor did."""

from collections.abc import Sequence

from recommender_app.engine.data.sessions import Moment, Past
from recommender_app.engine.model import LONGEST_TRAIL, Model
from recommender_app.engine.strategies import Rules, Strategy, Trail, choose


def trail_at(past: Past, length: int, shown: Sequence[Sequence[int]]) -> Trail:
    start = max(length - LONGEST_TRAIL, 0)
    return Trail(past.pages[start:length], past.times[start:length], lambda step: shown[start + step])


def tips(strategy: Strategy, model: Model, rules: Rules, trail: Trail, count: int) -> list[int]:
    return [pick.page for pick in choose(strategy, model, trail, rules, count)]


def boxes(
    strategy: Strategy, model: Model, rules: Rules, past: Past, count: int, steps: int
) -> list[list[int]]:
    """The box at each of the first `steps`, with the earlier boxes in its trail."""
    shown: list[list[int]] = []
    for length in range(1, steps + 1):
        shown.append(tips(strategy, model, rules, trail_at(past, length, shown), count))
    return shown


def is_hit(strategy: Strategy, model: Model, rules: Rules, moment: Moment, count: int = 3) -> bool:
    box = tips(strategy, model, rules, Trail(moment.trail), count) if moment.trail else []
    return any(page in moment.wanted for page in box)
