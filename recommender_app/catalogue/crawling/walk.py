"""Walks a site breadth first, and decides which of the addresses that it meets are fetched."""

from collections.abc import Iterable

from recommender_app.catalogue.addresses import Address
from recommender_app.catalogue.crawling.memory import batches
from recommender_app.catalogue.crawling.room import Room
from recommender_app.catalogue.crawling.visits import Leads, Visits
from recommender_app.catalogue.store import link_keys

DEEPEST = 30  # links from the home page or the sitemap


class Walk:
    def __init__(self, visits: Visits) -> None:
        self.visits, self.memory = visits, visits.memory
        self.room = Room(self.memory.site.root, (page.address for page in self.memory.pages.values()))
        self.reached: set[int] = set()  # what the home page and the sitemap lead to, fetched or not
        self.too_deep = 0

    def explore(self, starts: Iterable[Address]) -> None:
        """Visit what these addresses lead to. Those that are not due lead where they did before."""
        level: Leads = {}
        self._add({address.key: address for address in starts if self.visits.is_ours(address)}, level)
        # New addresses in a crowded folder wait until the rest of the site has had its turn.
        waiting: list[Leads] = [{} for _ in range(DEEPEST + 1)]
        for depth, crowded in enumerate(waiting):
            level = self._step(level, depth, crowded if depth else None)
        too_deep, level = set(level), {}
        for depth, crowded in enumerate(waiting):
            level = self._step(crowded | level, depth, None)
        self.too_deep = len((too_deep | level.keys()) - self.reached)

    def unvisited_targets(self) -> list[Address]:
        """Where known pages redirect to, if that found no room. It may well be a login."""
        results = self.visits.results
        targets = (one.target for key, one in results.items() if key in self.memory.pages)
        return [target for target in targets if target and target.key not in results]

    def is_due(self, address: Address) -> bool:
        """A new line in robots.txt or EXCLUDE counts at once, since it takes no request."""
        visits, key = self.visits, address.key
        return visits.rota.is_due(key) or (key in self.memory.pages and bool(visits.fetcher.ban_on(address)))

    def _step(self, level: Leads, depth: int, crowded: Leads | None) -> Leads:
        """Returns the next level."""
        due, resting = self._divide(level, depth, crowded)
        following: Leads = {}
        for leads in self.visits.fetch(due):
            self._add(leads, following)
        for keys in batches(resting):
            for packed in self.memory.leads(keys).values():
                self._add(dict.fromkeys(set(link_keys(packed).tolist()) - self.reached), following)
        return following

    def _divide(self, level: Leads, depth: int, crowded: Leads | None) -> tuple[list[Address], list[int]]:
        """What is to be fetched, and the keys of what is taken to be as it was."""
        due, resting = [], []
        for key, address in level.items():
            page, is_first = self.memory.pages.get(key), key not in self.reached
            if key in self.visits.results:
                continue
            if is_first and not page:
                if crowded is not None and self.room.is_crowded(address):
                    crowded[key] = address
                    continue
                if not self.room.take(address, depth):
                    continue
            self.reached.add(key)
            address = address or (page.address if page else None)
            if address and (key in self.visits.wanted or self.is_due(address)):
                due.append(address)
            elif is_first:
                resting.append(key)
        return due, resting

    def _add(self, leads: Leads, level: Leads) -> None:
        for key, address in leads.items():
            if level.get(key) or key in self.visits.results:
                continue
            # A trap may offer millions of addresses. More than fit are not even kept in mind.
            if len(level) < 2 * self.room.limit or key in self.memory.pages:
                level[key] = address
                if address:
                    self.visits.spelled.add(key)
            else:
                self.room.is_exceeded = True
