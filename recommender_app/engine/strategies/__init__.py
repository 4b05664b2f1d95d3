"""The ways to choose tips, and `choose`, which every door gets its tips from."""

from collections.abc import Callable

import numpy as np

from recommender_app.engine.model import Model, Pages
from recommender_app.engine.strategies.base import EDITORS_CHOICES, Pick, Rules, Strategy, Trail, Why
from recommender_app.engine.strategies.baselines import Popular, Similar
from recommender_app.engine.strategies.blend import Blend
from recommender_app.engine.strategies.clusters import Clusters
from recommender_app.engine.strategies.exploratory import Exploratory
from recommender_app.engine.strategies.manual import Manual
from recommender_app.engine.strategies.matches import best_matches, most_read
from recommender_app.engine.strategies.own import Own

__all__ = ["BUILT_IN", "Model", "Own", "Pick", "Rules", "Strategy", "Trail", "choose"]

BUILT_IN: dict[str, Callable[..., Strategy]] = {
    kind.name: kind for kind in (Blend, Clusters, Exploratory, Manual, Popular, Similar)
}


def choose(strategy: Strategy, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
    """Pins, related pages, then the rest. No title is there twice, and none is the current page's."""
    while True:
        picks = _recommended(strategy, model, trail, rules, count)
        if strategy.puts_related_first and (related := _related(model, trail, rules)[:count]):
            picks = _in_front(related, Why.RELATED, picks, count)
        if rules.pins and (pinned := _pinned(model, trail, rules)[:count]):
            picks = _in_front(pinned, Why.PINNED, picks, count)
        if not (twins := _twins(model.pages, [*trail.pages[-1:], *(pick.page for pick in picks)])):
            return picks
        rules = rules.for_this_box(left_out=[*rules.left_out, *twins])


def _recommended(strategy: Strategy, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
    """Filled up from the site-wide menus where those leave too few pages."""
    picks = _filled_up(strategy, model, trail, rules, count)
    if len(picks) < count and _menus_leave_too_few(model, trail, rules, count):
        taken = {pick.page for pick in picks}
        more = _filled_up(strategy, model, trail, rules.for_this_box(menus_open=True), count)
        picks += [pick for pick in more if pick.page not in taken][: count - len(picks)]
    return picks


def _filled_up(strategy: Strategy, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
    picks = (strategy.recommend if trail.pages else strategy.without_trail)(model, trail, rules, count)
    if len(picks) < count and (missing := _due(strategy, model, trail, rules, count) - len(picks)) > 0:
        rest = rules.for_this_box(left_out=[*rules.left_out, *(pick.page for pick in picks)])
        picks += (best_matches if trail.pages else most_read)(model, trail, rest, missing)
    return picks


def _due(strategy: Strategy, model: Model, trail: Trail, rules: Rules, count: int) -> int:
    """How many tips the box should have. On an ordinary page, a strategy may choose to say less."""
    if not strategy.may_be_filled_up or not strategy.is_ready(model):
        return 0
    if rules.is_filtered or rules.off_page_group is not None or trail.current >= len(model.built.pages):
        return count
    return (
        len(strategy.recommend(model, trail, rules.for_this_box(left_out=()), count)) if rules.left_out else 0
    )


def _pinned(model: Model, trail: Trail, rules: Rules) -> list[int]:
    """At an address that is no page, those pins hold that are for all pages."""
    pages, current, is_on_page = model.pages, trail.current, rules.off_page_group is None
    here = [page for page, where in rules.pins if (where[current] if is_on_page else where.all())]
    left_out = {*trail.pages, *rules.limits(pages, current)[1].tolist()} if here else set()
    return [
        page
        for page in dict.fromkeys(here)
        if page not in left_out
        and not rules.blocked[page]
        and pages.groups[page] == rules.group(pages, current)
    ]


def _related(model: Model, trail: Trail, rules: Rules) -> list[int]:
    if trail.current not in rules.related or rules.off_page_group is not None:
        return []
    unblocked, excepted = rules.limits(model.pages, trail.current)
    left_out = {*trail.pages, *excepted.tolist()}
    return [
        page
        for page in dict.fromkeys(rules.related[trail.current])
        if unblocked[page] and page not in left_out
    ]


def _in_front(first: list[int], why: Why, picks: list[Pick], count: int) -> list[Pick]:
    rest, room = [pick for pick in picks if pick.page not in first], count - len(first)
    if 0 < room < len(rest) and _is_on_trial(rest[-1]) and rest[room - 1].why not in EDITORS_CHOICES:
        rest[room - 1] = rest[-1]  # or a pin on every page would end all trials
    return [Pick(page, why) for page in first] + rest[:room]


def _is_on_trial(pick: Pick) -> bool:
    return pick.is_exploring and pick.why == Why.NEW


def _twins(pages: Pages, shown: list[int]) -> list[int]:
    """For each title that is shown twice, all pages that have it but the one that is shown first."""
    titles = list(map(pages.title_numbers.item, shown))
    if len(set(titles)) == len(titles):
        return []
    return [
        twin
        for title in {title for title in titles if titles.count(title) > 1}
        for twin in np.flatnonzero(pages.title_numbers == title).tolist()
        if twin != shown[titles.index(title)]
    ]


def _menus_leave_too_few(model: Model, trail: Trail, rules: Rules, count: int) -> bool:
    if rules.off_page_group is not None:
        return False
    _, from_menu = model.pages.links.row(trail.pages[-1])
    return bool(from_menu.any() and np.count_nonzero(rules.unvisited(model, trail)) < count)
