from functools import lru_cache
from html import escape

from recommender_app.catalogue.patterns import matching
from recommender_app.engine.model import Model
from recommender_app.models import Build

REMEMBERED = 10_000  # pages or addresses in each of a worker's caches


class Loaded:
    """A model in this process, with what was worked out from it."""

    def __init__(self, build: Build, model: Model) -> None:
        self.build, self.model, pages = build, model, model.pages
        self.label = label = lru_cache(REMEMBERED)(lambda page: (pages.paths[page], pages.titles[page]))
        self.escaped = lru_cache(REMEMBERED)(lambda page: tuple(map(escape, label(page))))
        self.matching = lru_cache(500)(lambda pattern: matching(pattern, pages.paths))
