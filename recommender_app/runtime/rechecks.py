"""Fetches of our own between crawls: is this page really gone, and are there new pages?"""

import time
from collections import deque

from recommender_app.catalogue.addresses import Address, sites
from recommender_app.conf import conf
from recommender_app.models import State

SECONDS_BETWEEN_CHECKS_OF_A_PAGE = 30
SECONDS_BETWEEN_LOOKS = 600
MOST_SUSPECTS = 1000
CHECKS_PER_ROUND = 5


class Watch:
    def __init__(self) -> None:
        self._suspects: dict[Address, None] = {}
        self._resting: dict[Address, float] = {}
        self.expected: deque[list[Address]] = deque()  # what the site itself said has changed
        self._wants_look = False
        self._next_look = 0.0

    def suspect(self, address: Address) -> None:
        if conf().SITES and len(self._suspects) < MOST_SUSPECTS:
            self._suspects[address] = None

    def expect(self, addresses: list[Address]) -> None:
        if conf().SITES and addresses:
            self.expected.append(addresses)

    def check_expected(self) -> None:
        while self.expected:
            addresses = self.expected.popleft()
            for site in dict.fromkeys(address.site for address in addresses):
                _visit(site, [address for address in addresses if address.site == site])

    def unknown_address_seen(self) -> None:
        self._wants_look = bool(conf().SITES)

    def due(self) -> list[Address]:
        now = time.monotonic()
        return [address for address in list(self._suspects) if self._resting.get(address, now) <= now]

    def look_is_due(self) -> bool:
        return self._wants_look and time.monotonic() >= self._next_look

    def check(self) -> None:
        now = time.monotonic()
        self._resting = {address: until for address, until in self._resting.items() if until > now}
        for address in self.due()[:CHECKS_PER_ROUND]:
            del self._suspects[address]
            self._resting[address] = now + SECONDS_BETWEEN_CHECKS_OF_A_PAGE
            _visit(address.site, [address])

    def look(self) -> None:
        if not self.look_is_due():
            return
        self._wants_look, self._next_look = False, time.monotonic() + SECONDS_BETWEEN_LOOKS
        # One worker looks for all. There is no row to claim before the first crawl or import.
        if State.objects.filter(last_look__lt=time.time() - SECONDS_BETWEEN_LOOKS).update(
            last_look=time.time()
        ):
            for site in sites():
                _visit(site, None)


def _visit(site: str, addresses: list[Address] | None) -> None:
    # Imported here, since most workers never need an HTTP client or an HTML parser.
    from recommender_app.catalogue.crawler import Crawler
    from recommender_app.catalogue.fetching import Fetcher

    with Fetcher(sites()[site]) as fetcher:
        crawler = Crawler(fetcher)
        _ = crawler.check(addresses) if addresses else crawler.look()
