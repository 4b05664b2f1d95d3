"""Fetches of our own between crawls: is this page gone, are there new pages, has a bad moment passed?"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path

from recommender_app.catalogue.addresses import Address, sites
from recommender_app.conf import conf
from recommender_app.models import Harm, Hold, State
from recommender_app.progress import JobError
from recommender_app.runtime.faults import Faults
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.runtime.spool import Entry, Spool

SECONDS_BETWEEN_CHECKS_OF_A_PAGE = 30
SECONDS_BETWEEN_LOOKS = 600
SECONDS_BETWEEN_ASKING = 10
SECONDS_BETWEEN_CHECKS_OF_A_HOLD = 1800
MOST_SUSPECTS = 1000
SUSPECTS_PER_ROUND = 3
REFRESHES_PER_ROUND = 20  # so that a worker that is recycled often still gets through a long list
REFRESHING_SECONDS = 1.5  # at a stretch, so that a slow site's list does not delay the check of a suspect
SUSPECT_BYTES = 100_000


class Rechecks:
    """Any process asks for them. The keeper carries them out."""

    def __init__(self, folder: Callable[[], Path], faults: Faults) -> None:
        self.spools = [Spool(name, folder) for name in ("suspects", "refreshes", "looks")]
        self.suspects, self.refreshes, self.looks = self.spools
        self._faults = faults
        self._resting: dict[Address, float] = {}
        self._next_asking = 0.0
        self.hold_period = _hold_period()

    def suspect(self, address: Address) -> None:
        if conf().SITES:
            self.suspects.add(address)

    def expect(self, addresses: Sequence[Address]) -> None:
        """The site itself says that these have changed."""
        for start in range(0, len(addresses) if conf().SITES else 0, REFRESHES_PER_ROUND):
            self.refreshes.add(addresses[start : start + REFRESHES_PER_ROUND])

    def unknown_address_seen(self) -> None:
        if conf().SITES and time.monotonic() >= self._next_asking:
            self._next_asking = time.monotonic() + SECONDS_BETWEEN_ASKING
            self.looks.add(True)

    def check_suspects(self) -> None:
        with self.suspects.taking(SUSPECT_BYTES) as entries:
            self.fetch_suspects(entries)

    def fetch_suspects(self, entries: Sequence[Entry]) -> None:
        now = time.monotonic()
        self._resting = {address: until for address, until in self._resting.items() if until > now}
        waiting = list(dict.fromkeys(Address(*entry) for entry in entries))[:MOST_SUSPECTS]
        due = [address for address in waiting if address not in self._resting][:SUSPECTS_PER_ROUND]
        self._fetch(due)
        self._resting |= dict.fromkeys(due, now + SECONDS_BETWEEN_CHECKS_OF_A_PAGE)
        for address in waiting:
            if address not in due:
                self.suspects.add(address)  # not kept in memory, since this keeper may be recycled

    def check_refreshes(self) -> bool:
        """Takes one list. Returns whether there was one."""
        with self.refreshes.taking(1) as entries:
            self.fetch_refreshes(entries)
        return bool(entries)

    def fetch_refreshes(self, entries: Sequence[Entry]) -> None:
        for addresses in entries:
            self.expect(self._fetch([Address(*address) for address in addresses], REFRESHING_SECONDS))

    def check_holds(self) -> None:
        if not conf().SITES or self.hold_period == _hold_period():
            return
        self.hold_period = _hold_period()
        # That one page answers says nothing about its links, or about a firewall that limits requests.
        for hold in Hold.objects.filter(site__in=sites(), is_passing=False).exclude(harm=Harm.UNLINKED):
            from recommender_app.catalogue.crawling.holds import lift_if_passed
            from recommender_app.catalogue.fetching import Fetcher

            with Fetcher(sites()[hold.site]) as fetcher, suppress(JobError):  # then it has not passed
                lift_if_passed(hold, fetcher)

    def claim_look(self) -> bool:
        """Whether this host should look for new pages now. One host looks for all."""
        with self.looks.taking(SUSPECT_BYTES) as entries:
            now = time.time()
            return bool(
                entries
                and State.objects.filter(last_look__lt=now - SECONDS_BETWEEN_LOOKS).update(last_look=now)
            )

    def look(self, snapshot: Snapshot) -> None:
        """Reads whole sitemaps, so it is not for a web worker. It takes no query."""
        from recommender_app.catalogue.discovery import new_addresses

        for site in sites().values():
            with self._faults.contained("looking for new pages"):
                self.expect(new_addresses(site, lambda address: bool(snapshot.page_id(address))))

    def _fetch(self, addresses: Sequence[Address], seconds: float = inf) -> list[Address]:
        try:
            return fetch_now(addresses, seconds)
        except JobError as error:  # the next crawl makes up for it
            self._faults.note("checking a page", error)
            return []


def _hold_period() -> int:
    """Goes by the clock, since a keeper may be recycled long before a period is over."""
    return int(time.time() // SECONDS_BETWEEN_CHECKS_OF_A_HOLD)


def fetch_now(addresses: Sequence[Address], seconds: float = inf) -> list[Address]:
    """Returns those for which there was no time."""
    left: list[Address] = []
    for site in sites().values() if conf().SITES else ():
        if on_site := [address for address in addresses if address.site == site.name]:
            # Imported here, since most workers never need an HTTP client or an HTML parser.
            from recommender_app.catalogue.crawler import Crawler
            from recommender_app.catalogue.fetching import Fetcher

            with Fetcher(site) as fetcher:
                left += Crawler(fetcher).check(on_site, seconds)
    return left
