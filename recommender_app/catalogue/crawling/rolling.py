"""Which addresses an update of a large site fetches. The others are taken to be as they were."""

import time
from collections.abc import Iterable, Mapping
from itertools import islice
from math import ceil

from recommender_app.catalogue.addresses import home_of
from recommender_app.catalogue.crawling.memory import Memory
from recommender_app.catalogue.store import link_keys
from recommender_app.models import Status

HOUR = 3600
SMALL_SITE = 1000  # pages; such a site is fetched whole
LONG_BREAK = 6 * HOUR  # after which a crawl fetches everything, as a nightly one must
ROUND = 23 * HOUR  # in which every page gets its turn
FAVOURITES = 0.002  # the share of pages fetched every time: once the most shown, once the home page's links
OTHERS_REST = 12 * HOUR  # for an address that is no page and that only links lead to


class Rota:
    """Without `plan`, everything is due."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.is_rolling = self._is_held = False
        self.turn: set[int] = set()  # a fair sample of the site
        self._chosen: set[int] = set()
        self._listed: Mapping[int, int] = {}
        self._now = time.time()

    def plan(self, listed: Mapping[int, int], most_shown: Iterable[int], held_at: float | None) -> None:
        """Takes the sitemap's `lastmod` for each key, and the ids of the tips, most shown first.

        `held_at` is the time of the last crawl if that was held back, and so left no records.
        """
        pages, records = self.memory.pages, self.memory.records
        pause = self._now - (held_at or max((record.time for record in records.values()), default=0))
        if len(pages) <= SMALL_SITE or pause > LONG_BREAK:
            return
        self.is_rolling, self._is_held, self._listed = True, bool(held_at), listed
        waiting = sorted((records[key].time, key) for key in (pages.keys() | listed.keys()) & records.keys())
        self.turn = self._by_the_clock(waiting, pause) if held_at else self._longest_waiting(waiting, pause)
        self._chosen = self.turn | self._favourites(most_shown)
        changed = {key for _, key in waiting if records[key].lastmod != listed.get(key)}
        if len(changed) <= len(waiting) / 2:  # some sitemaps give the present time for every page
            self._chosen |= changed

    def is_due(self, key: int) -> bool:
        record, is_page = self.memory.records.get(key), key in self.memory.pages
        if not self.is_rolling or not record or key in self._chosen:
            return True
        if is_page != (record.status == Status.PUBLIC):  # it came or went between crawls
            return True
        if is_page or key in self._listed:
            return is_page and record.failing_since is not None
        return not self._is_held and self._now - record.time > OTHERS_REST

    def _longest_waiting(self, waiting: list[tuple[float, int]], pause: float) -> set[int]:
        count = ceil(len(waiting) * max(pause, HOUR) / ROUND)
        # Whatever the share, no page may pass a day before the next update comes.
        overdue = {key for moment, key in waiting if self._now - moment + pause > ROUND + 1.5 * HOUR}
        return overdue | {key for _, key in waiting[:count]}

    def _by_the_clock(self, waiting: list[tuple[float, int]], pause: float) -> set[int]:
        """While nothing is recorded, a page's key gives it a moment in each round."""
        return {key for _, key in waiting if (int(self._now) - key) % ROUND < max(pause, HOUR)}

    def _favourites(self, most_shown: Iterable[int]) -> set[int]:
        """The most shown tips do most harm when out of date, and new pages show up near the home page."""
        pages, home = self.memory.pages, home_of(self.memory.site).key
        count, keys = int(len(pages) * FAVOURITES), {page.id: key for key, page in pages.items()}
        tips = islice((keys[page_id] for page_id in most_shown if page_id in keys), count)
        linked = link_keys(self.memory.leads([home]).get(home, b"")).tolist()
        fronts = sorted((len(pages[key].address.path), key) for key in linked if key in pages)
        return {home, *tips, *(key for _, key in fronts[:count])}
