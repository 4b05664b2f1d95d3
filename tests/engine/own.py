"""A site's own strategies, as docs/strategies.md shows them."""

from recommender_app.engine.strategies import Pick


class Newest:
    def __call__(self, model, trail, rules, count):
        pages = rules.unvisited(model, trail).nonzero()[0][::-1][:count]
        return [Pick(int(page), "new on this site") for page in pages]


class Entrances:
    def fit(self, site):
        return {"order": (-site.counts.movement.begins).argsort()}

    def __call__(self, model, trail, rules, count):
        order = model.arrays["tests.engine.own.Entrances"]["order"]
        pages = order[rules.unvisited(model, trail)[order]][:count]
        return [Pick(int(page), "where many begin") for page in pages]
