"""The default strategy: an interest that is learned from usage, text and links, and then spread."""

from dataclasses import dataclass

import numpy as np

from recommender_app.engine.arrays import Bools, best
from recommender_app.engine.evidence import COLUMNS, by_column, gather, interest
from recommender_app.engine.model import NOWHERE, Blending, Model
from recommender_app.engine.strategies.base import Pick, Rules, Trail, Why

TRIAL_ROUND = 4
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
REASON_WEIGHTS = by_column({name: weight for name, (weight, _, _) in NAMEABLE.items()})
REASONS = {COLUMNS[name]: (why, step) for name, (_, why, step) in NAMEABLE.items()}
NO_REASON = (Why.VARIETY, None)


@dataclass(frozen=True)
class Blend:
    def __call__(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        pages = trail.pages
        ranked = _looked_up(model.blending, pages, rules, count) or rank(
            model.blending, pages, rules.allowed_after(model.pages, pages), rules, count
        )
        picks = []
        for page, column in ranked:
            why, step = REASONS.get(column, NO_REASON)
            picks.append(rules.pick(page, why, NOWHERE if step is None else pages[step]))
        if len(picks) < count:
            allowed = rules.unvisited(model, trail)
            allowed[[pick.page for pick in picks]] = False
            picks += [
                Pick(page, Why.POPULAR) for page in best(model.usage.share, allowed, count - len(picks))
            ]
        return _with_trial(model, trail, rules, picks)


def rank(
    blending: Blending, pages: list[int], allowed: Bools, rules: Rules, count: int
) -> list[tuple[int, int]]:
    """The best candidates, each with the column of its strongest evidence."""
    candidates, evidence, rows = gather(blending.evidence, pages, allowed, rules.pushed_pages)
    scores = interest(blending.network, evidence)
    if rules.pushes:
        # A page without evidence starts as an average candidate, or no sensible push could lift it.
        pushed = rows.take(rules.pushed_pages)
        scores[pushed] = np.maximum(scores.take(pushed), scores.sum() / len(scores)) + rules.push_strengths
    scores[0] = -np.inf
    taken, chosen = [], []
    for remaining in reversed(range(min(count, len(scores) - 1))):
        taken.append(row := int(scores.argmax()))
        chosen.append(page := candidates.item(row))
        if remaining:
            scores[rows.take(blending.overlap.pages[page])] -= blending.overlap.values[page]
            scores[row] = -np.inf
    return list(zip(chosen, (evidence.take(taken, 0) * REASON_WEIGHTS).argmax(1).tolist(), strict=True))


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
