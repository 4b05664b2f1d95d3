"""The ways to choose tips, and `choose`, which every door gets its tips from."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from recommender_app.engine.model import Model
from recommender_app.engine.strategies.base import Pick, Rules, Strategy, Trail, Why
from recommender_app.engine.strategies.baselines import Popular, Similar
from recommender_app.engine.strategies.blend import Blend
from recommender_app.engine.strategies.clusters import Clusters
from recommender_app.engine.strategies.exploratory import Exploratory
from recommender_app.engine.strategies.manual import Manual
from recommender_app.engine.strategies.own import Own

__all__ = ["BUILT_IN", "Model", "Own", "Pick", "Rules", "Strategy", "Trail", "choose"]

BUILT_IN: dict[str, Callable[..., Strategy]] = {
    kind.name: kind for kind in (Blend, Clusters, Exploratory, Manual, Popular, Similar)
}


def choose(strategy: Strategy, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
    """Pins, then the strategy's tips, filled up from the site-wide menus where those leave too few pages."""
    picks = strategy.recommend(model, trail, rules, count)
    if len(picks) < count and _menus_leave_too_few(model, trail, rules, count):
        taken = {pick.page for pick in picks}
        more = strategy.recommend(model, trail, replace(rules, menus_open=True), count)
        picks += [pick for pick in more if pick.page not in taken][: count - len(picks)]
    return _pins_first(model, trail, rules, picks)[:count] if rules.pins else picks


def _pins_first(model: Model, trail: Trail, rules: Rules, picks: list[Pick]) -> list[Pick]:
    allowed = rules.unvisited(model, trail)
    pinned = dict.fromkeys(page for page, where in rules.pins if where[trail.pages[-1]] and allowed[page])
    return [Pick(page, Why.PINNED) for page in pinned] + [pick for pick in picks if pick.page not in pinned]


def _menus_leave_too_few(model: Model, trail: Trail, rules: Rules, count: int) -> bool:
    _, from_menu = model.pages.links.row(trail.pages[-1])
    return bool(from_menu.any() and np.count_nonzero(rules.unvisited(model, trail)) < count)
