"""The default strategy: an interest that is learned from usage, text and links, and then spread."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from recommender_app.engine.arrays import best
from recommender_app.engine.evidence import COLUMNS, by_column
from recommender_app.engine.gathering import gather
from recommender_app.engine.model import NOWHERE, Blending, Model, Pages
from recommender_app.engine.strategies.base import Pick, Rules, Trail, Why
from recommender_app.engine.strategies.manual import hand_picked

TRIAL_ROUND = 4
HAND_PICKED_STRENGTH = 6
# Each kind of evidence that a reader can be told about: its weight, the reason, and the step that it names.
NAMEABLE = {
    "page.popularity": (0.25, Why.POPULAR, None),
    "current.later": (1.0, Why.READ_AFTER, -1),
    "current.earlier": (0.7, Why.READ_WITH, -1),
    "current.similar": (0.9, Why.SIMILAR, None),
    "current.after_next": (0.6, Why.INTEREST, None),
    "current.linked_from_next": (0.4, Why.LINKED_NEARBY, None),
    "current.links_here": (0.6, Why.LINKED_NEARBY, None),
    "previous.later": (0.85, Why.READ_AFTER, -2),
    "trail.closeness": (0.6, Why.INTEREST, None),
}
REASONS = [*((why, step) for _, why, step in NAMEABLE.values()), (Why.VARIETY, None)]
REASON_WEIGHTS = by_column({name: weight for name, (weight, _, _) in NAMEABLE.items()})
REASON_NUMBERS = {COLUMNS[name]: number for number, name in enumerate(NAMEABLE)}
# Without any nameable evidence column 0 wins, and that has no name.
REASON_BY_COLUMN = [REASON_NUMBERS.get(column, len(NAMEABLE)) for column in range(len(REASON_WEIGHTS))]


@dataclass(frozen=True)
class Blend:
    def __call__(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        pages = trail.pages
        chosen = hand_picked(trail, rules, 1) if trail.handed or pages[-1] in rules.related else {}
        ranked = [] if chosen else _looked_up(model.blending, pages, rules, count)
        if not ranked:
            ranked = rank(model.blending, model.pages, pages, _with_lifts(rules, chosen), count)
        picks = []
        for page, reason in ranked:
            why, step = (chosen[page][1], None) if page in chosen else REASONS[reason]
            picks.append(rules.pick(page, why, NOWHERE if step is None else pages[step]))
        if len(picks) < count:
            allowed = rules.unvisited(model, trail)
            allowed[[pick.page for pick in picks]] = False
            picks += [
                Pick(page, Why.POPULAR) for page in best(model.usage.share, allowed, count - len(picks))
            ]
        return _with_trial(model, trail, rules, picks)


def rank(
    blending: Blending, pages: Pages, trail: list[int], rules: Rules, count: int
) -> list[tuple[int, int]]:
    """The best candidates, each with the number of its reason."""
    unblocked, linked = rules.limits(pages, trail[-1])
    candidates, packed, rows = gather(blending.evidence, trail, unblocked, linked, rules.pushed_pages)
    evidence = packed.astype(np.float32)
    scores = blending.network.interest(evidence)
    if rules.pushes:
        # A page without evidence starts as an average candidate, or no sensible push could lift it.
        pushed = rows.take(rules.pushed_pages)
        scores[pushed] = np.maximum(scores[pushed], scores.mean()) + rules.push_strengths
    scores[0] = -inf
    ranked: list[tuple[int, int]] = []
    while scores.item(row := scores.argmax()) > -inf:
        page = candidates.item(row)
        ranked.append((page, REASON_BY_COLUMN[(evidence[row] * REASON_WEIGHTS).argmax()]))
        if len(ranked) >= count:
            break
        scores[rows[blending.overlap.pages[page]]] -= blending.overlap.values[page]
    return ranked


def _with_lifts(rules: Rules, chosen: dict[int, tuple[float, str]]) -> Rules:
    """A page that an editor or the site chose for this trail is pushed, for this box only."""
    if not chosen:
        return rules
    pushes = {page: rules.pushes[page] for page in rules.pushed_pages}
    for page, (weight, _) in chosen.items():
        pushes[page] = pushes.get(page, 0) + HAND_PICKED_STRENGTH * weight
    return replace(rules, pushes=pushes)


def _looked_up(blending: Blending, pages: list[int], rules: Rules, count: int) -> list[tuple[int, int]]:
    """The box that the rebuild worked out for a landing page, if the rules leave it as it is."""
    if len(pages) > 1 or rules.pushes or rules.menus_open:
        return []
    tips = blending.landing.pages[pages[0], :count].tolist()
    if len(tips) < count or pages[0] in tips or any(map(rules.blocked.item, tips)):
        return []
    return list(zip(tips, blending.landing.values[pages[0]].tolist(), strict=False))


def _with_trial(model: Model, trail: Trail, rules: Rules, picks: list[Pick]) -> list[Pick]:
    """Now and then, gives the last place to a new page."""
    pages, trials = trail.pages, model.blending.trials
    turns = trials.values.item(pages[-1])
    if not turns or not picks or picks[-1].why == Why.PUSHED:
        return picks
    page = trials.pages.item(pages[-1])
    has_turn = hash((trail.times[len(pages) - 1], *pages)) % TRIAL_ROUND < turns
    if has_turn and all(pick.page != page for pick in picks) and rules.unvisited(model, trail)[page]:
        picks[-1] = Pick(page, Why.NEW)
    return picks
