"""The best of the pages that a box may hold, for when a strategy's own candidates run out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recommender_app.engine.arrays import Bools, Floats, Ints, best
from recommender_app.engine.model import NOWHERE, VECTOR_LENGTH, Model
from recommender_app.engine.strategies.base import Pick, Rules, Trail, Why

POOL = 500  # the most read of the possible tips are all weighed, and the others only if there is evidence
STEPS = (1, 0.4, 0.2)  # how much the current page counts, and those before it
SMOOTHING = 10  # in sessions
LINKS_FOLLOWED = 5
# Evidence is on the scale of a cosine between texts.
LINKED_WEIGHT, SECTION_WEIGHT, VECTOR_WEIGHT, STANDING_WEIGHT = 0.2, 0.02, 0.05, 0.005
LEAST_REASON = 0.005  # weaker evidence orders the pages, but is not given as a reason
AVERAGE_AMONG = 50  # a push starts from the average of this many pages, as among `blend`'s candidates


class Evidence(NamedTuple):
    pages: Ints
    weights: Floats
    why: Why
    source: int = NOWHERE

    def among(self, allowed: Bools) -> "Evidence":
        kept = allowed[self.pages]
        return Evidence(self.pages[kept], self.weights[kept], self.why, self.source)


def most_read(model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
    first, left_out = rules.most_read_first(model, trail, count)
    pages = [page for page in first.tolist() if page not in left_out][:count]
    if rules.pushes:
        unblocked, _ = rules.limits(model.pages, trail.current)
        pushed = [page for page in rules.pushed_pages if unblocked.item(page) and page not in left_out]
        scores = {page: model.usage.share.item(page) + rules.pushes.get(page, 0) for page in pages + pushed}
        pages = sorted(scores, key=lambda page: -scores[page])[:count]
    return [rules.pick(page, standing(model, page)) for page in pages]


def standing(model: Model, page: int) -> Why:
    """What can truly be said of a page that nothing ties to the trail."""
    if model.usage.sessions.item(page):
        return Why.POPULAR
    if page >= len(model.built.pages):
        return Why.NEW
    return Why.OFTEN_LINKED if model.pages.links_in.item(page) > 1 else Why.VARIETY


def best_matches(model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
    """As many as the rules allow, up to `count`."""
    allowed = rules.unvisited(model, trail)
    ranked, _ = rules.most_read_first(model, trail, max(POOL, count))
    ranked = ranked[allowed[ranked]]
    if not len(ranked):
        return []
    pushed = np.array([page for page in rules.pushed_pages if allowed[page]], ranked.dtype)
    found = [one.among(allowed) for one in _evidence(model, trail)]
    pool = np.sort(np.concatenate([ranked, pushed, *(one.pages for one in found)]))
    pool = pool[np.append(True, pool[1:] != pool[:-1])]
    found.append(Evidence(pool, _likeness(model, trail, pool), Why.INTEREST))
    places = np.empty(len(allowed), np.int32)  # of each page of the pool
    places[pool] = np.arange(len(pool))
    table = np.zeros((len(found), len(pool)), np.float32)
    for row, one in zip(table, found, strict=True):
        row[places[one.pages]] = one.weights

    def pick(place: int) -> Pick:
        page, row = pool.item(place), int(table[:, place].argmax())
        if table[row, place] < LEAST_REASON:
            return rules.pick(page, standing(model, page))
        return rules.pick(page, found[row].why, found[row].source)

    ranks = np.full(len(pool), len(ranked) + 1)
    ranks[places[ranked]] = np.arange(1, len(ranked) + 1)
    interest = np.log(table.sum(0) + STANDING_WEIGHT / ranks)
    if len(pushed):
        _push(interest, places[pushed], [rules.pushes[page] for page in pushed])
    return list(map(pick, best(interest, np.ones(len(pool), bool), count)))


def _push(interest: Floats, places: Ints, strengths: list[float]) -> None:
    average = np.sort(interest)[-AVERAGE_AMONG:].mean()
    interest[places] = np.maximum(interest[places], average) + strengths


def _evidence(model: Model, trail: Trail) -> Iterator[Evidence]:
    for page, weight in zip(trail.pages[::-1], STEPS, strict=False):
        others, cosines = model.similar.row(page)
        yield Evidence(others, weight * cosines, Why.SIMILAR if page == trail.current else Why.INTEREST)
        others, together = model.usage.together.row(page)
        shares = together / (model.usage.sessions.item(page) + SMOOTHING)
        yield Evidence(others, weight * shares, Why.READ_WITH, page)
    if trail.current >= len(model.built.pages):
        yield from _evidence_for_new(model, trail.current)


def _evidence_for_new(model: Model, page: int) -> Iterator[Evidence]:
    """Its links and its section make up for the readers that it has not had."""
    linked, from_menu = model.pages.links.row(page)
    linked = linked[~from_menu]
    for target in linked[np.argsort(model.pages.links_in[linked])[:LINKS_FOLLOWED]].tolist():  # not the hubs
        others, cosines = model.similar.row(target)
        yield Evidence(others, LINKED_WEIGHT * cosines, Why.LINKED_NEARBY)
    mates = model.pages.section_mates(page, model.order)[:POOL]
    yield Evidence(mates, np.full(len(mates), SECTION_WEIGHT), Why.SAME_SECTION)


def _likeness(model: Model, trail: Trail, pool: Ints) -> Floats:
    """In text and links. It is rough, but known for any two pages. `pool` is in ascending order."""
    topic = np.zeros(model.vectors.shape[1], np.float32)
    for page, weight in zip(trail.pages[::-1], STEPS, strict=False):
        if (known := model.stand_in(page)) != NOWHERE:
            topic += weight * model.vectors[known].astype(np.float32)
    topic /= VECTOR_LENGTH * max(float(np.linalg.norm(topic)), 1)
    pages, built = pool.copy(), pool.searchsorted(len(model.vectors))
    pages[built:] = list(map(model.stand_in, pool[built:].tolist()))
    cosines = model.vectors.take(pages, 0).astype(np.float32) @ topic
    likeness: Floats = VECTOR_WEIGHT * np.where(pages == NOWHERE, 0, np.maximum(cosines, 0)) ** 2
    return likeness
