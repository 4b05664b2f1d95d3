"""The default strategy: an interest that is learned from usage, text and links, and then spread."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from recommender_app.engine.model import NOWHERE, Model
from recommender_app.engine.strategies.base import EDITORS_CHOICES, Pick, Rules, Strategy, Trail, Why
from recommender_app.engine.strategies.blend.appeal import RUNNERS_UP, Appeal
from recommender_app.engine.strategies.blend.new_pages import NewPages
from recommender_app.engine.strategies.blend.ranking import Ranked, Ranking
from recommender_app.engine.strategies.blend.tables import Lists
from recommender_app.engine.strategies.manual import hand_picked
from recommender_app.engine.strategies.matches import best_matches, most_read, standing

if TYPE_CHECKING:
    from recommender_app.engine.data.site import SiteData

HAND_PICKED_STRENGTH = 6
Chosen = dict[int, tuple[float, str]]


@dataclass(frozen=True)
class BlendArrays:
    ranking: Ranking
    landing: Lists  # the box for a trail of one page, with each tip's reason
    new_pages: NewPages


@dataclass(frozen=True)
class Blend(Strategy):
    name = "blend"
    puts_related_first = True

    def fit(self, site: "SiteData") -> BlendArrays:
        from recommender_app.engine.strategies.blend import fitting

        ranking = fitting.fit_ranking(site)
        site.checkpoint()
        return BlendArrays(ranking, fitting.landing_boxes(ranking, site.pages), NewPages.of(site))

    def arrays(self, model: Model) -> BlendArrays:
        return model.arrays_as(self.name, BlendArrays)

    def without_trail(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        chosen = hand_picked(trail, rules, 0)
        return _with_reasons(most_read(model, trail, _with_lifts(rules, chosen), count), chosen)

    def recommend(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        arrays, current = self.arrays(model), trail.pages[-1]
        chosen = hand_picked(trail, rules, 1) if trail.handed or current in rules.related else {}
        lifted = _with_lifts(rules, chosen)
        if current >= len(arrays.landing.pages):  # newer than these arrays
            return _with_reasons(best_matches(model, trail, lifted, count), chosen)
        appeal = arrays.ranking.appeal
        extra = RUNNERS_UP if appeal.is_time_to_explore(trail) else 0
        picks = _with_reasons(_ranked(arrays, model, trail.pages, lifted, count + extra), chosen)
        if len(picks) > count:
            picks = _with_a_runner_up(picks[:count], picks[count:], appeal, trail)
        if len(picks) < count:
            rest = rules.for_this_box(left_out=[*rules.left_out, *(pick.page for pick in picks)])
            picks += best_matches(model, trail, rest, count - len(picks))
        return arrays.new_pages.given_a_turn(model, trail, rules, picks)


def _ranked(arrays: BlendArrays, model: Model, pages: list[int], rules: Rules, count: int) -> list[Pick]:
    built = len(arrays.landing.pages)
    if max(pages) >= built:
        rules = rules.for_this_box(left_out=[*rules.left_out, *pages])
        pages = [page for page in pages if page < built]
    ranked = _looked_up(arrays.landing, model, pages, rules, count)
    reasons, picks = arrays.ranking.tables.columns.reasons, []
    for page, column in ranked or arrays.ranking.best(model.pages, pages, rules, count):
        _, why, step = reasons[column]
        if why == Why.POPULAR:
            if rules.is_filtered and page not in rules.pushes:
                continue  # a page that matches the trail better may not have been among the candidates
            why = standing(model, page)
        picks.append(rules.pick(page, why, NOWHERE if step is None else pages[step]))
    return picks


def _with_a_runner_up(picks: list[Pick], runners_up: list[Pick], appeal: Appeal, trail: Trail) -> list[Pick]:
    if picks[-1].why in EDITORS_CHOICES:
        return picks
    by_page = {pick.page: pick for pick in runners_up}
    return [*picks[:-1], by_page[appeal.to_try(list(by_page), trail)]._replace(is_exploring=True)]


def _with_reasons(picks: list[Pick], chosen: Chosen) -> list[Pick]:
    if not chosen:
        return picks
    return [Pick(pick.page, chosen[pick.page][1]) if pick.page in chosen else pick for pick in picks]


def _looked_up(landing: Lists, model: Model, pages: list[int], rules: Rules, count: int) -> Ranked:
    """The box that the rebuild worked out for a landing page, if the rules leave it as it is."""
    if len(pages) > 1 or rules.pushes or rules.menus_open or rules.off_page_group is not None:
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


def _with_lifts(rules: Rules, chosen: Chosen) -> Rules:
    """A page that an editor or the site chose for this trail is pushed, for this box only."""
    if not chosen:
        return rules
    pushes = {page: rules.pushes[page] for page in rules.pushed_pages}
    for page, (weight, _) in chosen.items():
        pushes[page] = pushes.get(page, 0) + HAND_PICKED_STRENGTH * weight
    return rules.for_this_box(pushes=pushes)
