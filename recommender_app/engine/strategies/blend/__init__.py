"""The default strategy: an interest that is learned from usage, text and links, and then spread."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from recommender_app.engine.arrays import best
from recommender_app.engine.model import NOWHERE, Model
from recommender_app.engine.strategies.base import Pick, Rules, Strategy, Trail, Why
from recommender_app.engine.strategies.blend.new_pages import NewPages
from recommender_app.engine.strategies.blend.ranking import Ranked, Ranking
from recommender_app.engine.strategies.blend.tables import Lists
from recommender_app.engine.strategies.manual import hand_picked

if TYPE_CHECKING:
    from recommender_app.engine.data.site import SiteData

HAND_PICKED_STRENGTH = 6


@dataclass(frozen=True)
class BlendArrays:
    ranking: Ranking
    landing: Lists  # the box for a trail of one page, with each tip's reason
    new_pages: NewPages


@dataclass(frozen=True)
class Blend(Strategy):
    name = "blend"

    def fit(self, site: "SiteData") -> BlendArrays:
        from recommender_app.engine.strategies.blend import fitting

        ranking = fitting.fit_ranking(site)
        site.checkpoint()
        return BlendArrays(ranking, fitting.landing_boxes(ranking, site.pages), NewPages.of(site))

    def arrays(self, model: Model) -> BlendArrays:
        return model.arrays_as(self.name, BlendArrays)

    def recommend(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        arrays, pages = self.arrays(model), trail.pages
        chosen = hand_picked(trail, rules, 1) if trail.handed or pages[-1] in rules.related else {}
        ranked = [] if chosen else _looked_up(arrays.landing, model, pages, rules, count)
        ranked = ranked or arrays.ranking.best(model.pages, pages, _with_lifts(rules, chosen), count)
        reasons, picks = arrays.ranking.tables.columns.reasons, []
        for page, column in ranked:
            why, step = (chosen[page][1], None) if page in chosen else reasons[column][1:]
            picks.append(rules.pick(page, why, NOWHERE if step is None else pages[step]))
        if len(picks) < count:
            picks += _most_read(model, trail, rules, picks, count - len(picks))
        return arrays.new_pages.given_a_turn(model, trail, rules, picks)


def _looked_up(landing: Lists, model: Model, pages: list[int], rules: Rules, count: int) -> Ranked:
    """The box that the rebuild worked out for a landing page, if the rules leave it as it is."""
    if len(pages) > 1 or rules.pushes or rules.menus_open:
        return []
    tips = landing.pages[pages[0], :count].tolist()
    unblocked, _ = rules.limits(model.pages, pages[0])
    if (
        len(tips) < count
        or {pages[0], *rules.left_out}.intersection(tips)
        or not all(map(unblocked.item, tips))
    ):
        return []
    return list(zip(tips, landing.values[pages[0]].tolist(), strict=False))


def _with_lifts(rules: Rules, chosen: dict[int, tuple[float, str]]) -> Rules:
    """A page that an editor or the site chose for this trail is pushed, for this box only."""
    if not chosen:
        return rules
    pushes = {page: rules.pushes[page] for page in rules.pushed_pages}
    for page, (weight, _) in chosen.items():
        pushes[page] = pushes.get(page, 0) + HAND_PICKED_STRENGTH * weight
    return rules.for_this_box(pushes=pushes)


def _most_read(model: Model, trail: Trail, rules: Rules, taken: list[Pick], count: int) -> list[Pick]:
    allowed = rules.unvisited(model, trail)
    allowed[[pick.page for pick in taken]] = False
    return [Pick(page, Why.POPULAR) for page in best(model.usage.share, allowed, count)]
