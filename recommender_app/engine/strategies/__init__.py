"""Pure functions from model, trail and rules to tips."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from recommender_app.engine.model import Model
from recommender_app.engine.strategies.base import Pick, Rules, Strategy, Trail, Why
from recommender_app.engine.strategies.baselines import Popular, Similar
from recommender_app.engine.strategies.blend import Blend
from recommender_app.engine.strategies.clusters import Clusters
from recommender_app.engine.strategies.exploratory import Exploratory
from recommender_app.engine.strategies.manual import Manual

__all__ = ["BUILT_IN", "Guarded", "Model", "Pick", "Rules", "Strategy", "Trail", "choose"]

BUILT_IN: dict[str, Callable[..., Strategy]] = {
    "blend": Blend,
    "clusters": Clusters,
    "exploratory": Exploratory,
    "manual": Manual,
    "popular": Popular,
    "similar": Similar,
}


def choose(strategy: Strategy, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
    """Pins, then the strategy's tips, filled up from the site-wide menus where those leave too few pages."""
    picks = strategy(model, trail, rules, count)
    if len(picks) < count and _menus_leave_too_few(model, trail, rules, count):
        taken = {pick.page for pick in picks}
        more = strategy(model, trail, replace(rules, menus_open=True), count)
        picks += [pick for pick in more if pick.page not in taken][: count - len(picks)]
    return _pins_first(model, trail, rules, picks)[:count] if rules.pins else picks


def _pins_first(model: Model, trail: Trail, rules: Rules, picks: list[Pick]) -> list[Pick]:
    allowed = rules.unvisited(model, trail)
    pinned = dict.fromkeys(page for page, where in rules.pins if where[trail.pages[-1]] and allowed[page])
    return [Pick(page, Why.PINNED) for page in pinned] + [pick for pick in picks if pick.page not in pinned]


def _menus_leave_too_few(model: Model, trail: Trail, rules: Rules, count: int) -> bool:
    _, from_menu = model.pages.links.row(trail.pages[-1])
    return bool(from_menu.any() and np.count_nonzero(rules.unvisited(model, trail)) < count)


@dataclass(frozen=True)
class Guarded:
    """Holds a site's own strategy to the rules, so that a mistake in it cannot show a withdrawn page."""

    strategy: Strategy

    def __call__(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        allowed = rules.allowed(model, trail.pages[-1])
        picks = {pick.page: pick for pick in self.strategy(model, trail, rules, count)}
        return [pick for page, pick in picks.items() if page >= 0 and allowed[page]][:count]
