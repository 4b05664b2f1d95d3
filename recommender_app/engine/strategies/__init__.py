"""Pure functions from model, trail and rules to tips."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from recommender_app.engine.model import Model
from recommender_app.engine.strategies.base import Pick, Rules, Strategy, Trail
from recommender_app.engine.strategies.baselines import Popular, Similar
from recommender_app.engine.strategies.blend import Blend
from recommender_app.engine.strategies.clusters import Clusters
from recommender_app.engine.strategies.exploratory import Exploratory

__all__ = ["BUILT_IN", "Guarded", "Model", "Pick", "Rules", "Strategy", "Trail", "choose"]

BUILT_IN: dict[str, Callable[..., Strategy]] = {
    "blend": Blend,
    "clusters": Clusters,
    "exploratory": Exploratory,
    "popular": Popular,
    "similar": Similar,
}


def choose(strategy: Strategy, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
    """The strategy's tips, filled up from the site-wide menus where those leave too few pages."""
    picks = strategy(model, trail, rules, count)
    if len(picks) < count and _menus_leave_too_few(model, trail, rules, count):
        taken = {pick.page for pick in picks}
        more = strategy(model, trail, replace(rules, menus_open=True), count)
        picks += [pick for pick in more if pick.page not in taken][: count - len(picks)]
    return picks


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
