"""Fetches addresses, and keeps what they answer to itself."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from recommender_app.catalogue.addresses import MEDIA, Address, hash63, home_of, other_spellings
from recommender_app.catalogue.client import NotSent, Unavailable
from recommender_app.catalogue.crawling.memory import Memory, batches
from recommender_app.catalogue.crawling.results import Look, Result, Shelf
from recommender_app.catalogue.crawling.rolling import Rota
from recommender_app.catalogue.fetching import Answer, Fetcher
from recommender_app.catalogue.reading import is_listing
from recommender_app.catalogue.store import link_keys, pack_links
from recommender_app.conf import conf
from recommender_app.models import Status
from recommender_app.progress import Progress
from recommender_app.words import words as _

LONGEST_CHAIN = 30  # of redirects
MOST_FAILURES_IN_A_ROW = 50
MOST_REFUSALS_IN_A_ROW = 200
LONGEST_FAILURE = 3 * 86_400
REFUSALS = (Status.PRIVATE, Status.REFUSED)

# Addresses by key. Stored leads are only keys, so the spelling of one that is no page may be missing.
Leads = dict[int, Address | None]


class Visits:
    def __init__(self, fetcher: Fetcher, memory: Memory, rota: Rota, progress: Progress) -> None:
        self.fetcher, self.memory, self.rota, self.progress = fetcher, memory, rota, progress
        self.shelf = Shelf()
        self.results: dict[int, Result] = {}
        self.spelled: set[int] = set()  # the keys whose address we have seen
        self.wanted: set[int] = set()  # fetched even if they are not due
        self.after_batch: Callable[[Sequence[Address]], None] = lambda batch: None
        self.last_failure = ""
        self.stopped = ""  # why, if it did
        self.may_give_up = False  # on a site that refuses everything
        self.has_given_up = False
        self._failures_in_a_row = self._refusals_in_a_row = 0

    def visit(self, addresses: Iterable[Address]) -> None:
        """Fetch these addresses, even if that was done before, and what they redirect to."""
        due = list(dict.fromkeys(addresses))
        for _hop in range(LONGEST_CHAIN):
            self.memory.recall([address.key for address in due])
            needed: Leads = {}
            for leads in self.fetch(list(filter(self.is_ours, due))):
                needed |= {key: one for key, one in leads.items() if key in self.wanted}
            if not (due := [one for key, one in needed.items() if one and key not in self.results]):
                return

    def fetch(self, addresses: Sequence[Address]) -> Iterator[Leads]:
        """Yields where each batch leads, when it is done."""
        total = len(self.results) + len(addresses)
        with self._threads() as map_in_threads:
            for batch in batches(addresses):
                if self.stopped:
                    return
                leads: Leads = {}
                stored = self.memory.leads([address.key for address in batch])
                validators = [self._validators(address, stored.get(address.key)) for address in batch]
                for address, answer in zip(batch, map_in_threads(self._ask, batch, validators), strict=True):
                    if answer and self._note(address, answer, leads).leads is None:
                        for key in link_keys(stored.get(address.key, b"")).tolist():
                            leads.setdefault(key, None)
                    self.progress("Crawling", len(self.results), total)
                self.after_batch(batch)
                yield leads

    def is_ours(self, address: Address) -> bool:
        may_be_page = address.key in self.memory.pages or not MEDIA.search(address.path)
        return may_be_page and address.path.startswith(self.fetcher.site.root)

    def is_home_refused(self) -> bool:
        try:
            return self.fetcher.page(home_of(self.fetcher.site)).status in REFUSALS
        except Unavailable:
            return False

    @contextmanager
    def _threads(self) -> Iterator[Callable[..., Iterator[Any]]]:
        # Python joins a pool's threads at exit, so a web worker that had one would wait for a slow page.
        if not self.fetcher.client.is_patient:
            yield map
            return
        pool = ThreadPoolExecutor(conf().CRAWL_THREADS)
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)

    def _validators(self, address: Address, leads: bytes | None) -> tuple[str, str]:
        page, record = self.memory.pages.get(address.key), self.memory.records.get(address.key)
        if not page or not record or record.status != Status.PUBLIC or leads is None:
            return "", ""
        # To follow a stored lead that is no page, we need the HTML again.
        for key in link_keys(leads).tolist() if self.memory.is_complete else ():
            if key not in self.memory.pages and key not in self.spelled and self.rota.is_due(key):
                return "", ""
        return page.etag, page.last_modified

    def _ask(self, address: Address, validators: tuple[str, str]) -> Answer | Unavailable | None:
        if self.stopped:
            return None
        record = self.memory.records.get(address.key)
        try:
            return self.fetcher.page(address, *validators, is_broken=bool(record and record.failing_since))
        except NotSent as error:
            self.stopped = str(error)
            return None
        except Unavailable as error:
            return error

    def _note(self, address: Address, answer: Answer | Unavailable, leads: Leads) -> Result:
        if isinstance(answer, Unavailable):
            self._count_failure(answer)
            # A second fetch that fails does not undo what the first one found.
            return self.results.setdefault(address.key, self._failure(address))
        self._count_answer(answer)
        self.results[address.key] = result = self._result(address, answer, leads)
        return result

    def _failure(self, address: Address) -> Result:
        record = self.memory.records.get(address.key)
        has_lasted = record and record.failing_since and time.time() - record.failing_since > LONGEST_FAILURE
        return Result(address, Status.FAILING if has_lasted else None)

    def _result(self, address: Address, answer: Answer, leads: Leads) -> Result:
        """Adds to `leads` where the answer leads."""
        if answer.status == Status.PUBLIC and not answer.reading:
            return Result(address, Status.PUBLIC, self.memory.records[address.key].look)
        if answer.status == Status.REDIRECT and answer.target and not self.is_ours(answer.target):
            answer = Answer(Status.LEADS_AWAY)
        targets = [answer.target] if answer.target else []
        own = {one.key: one for one in (*answer.follow, *targets) if self.is_ours(one)}
        leads.update(own)
        packed = self.shelf.put(pack_links(own.values(), address.site))
        if is_listing(address):
            return Result(address, Status.LISTING, leads=packed)
        self.wanted.update(target.key for target in targets)
        look = place = None
        if reading := answer.reading:
            leads.update(self._known_twins(address))
            look = Look(hash63(reading.raw_title), reading.fingerprint, reading.text_length)
            place = self.shelf.put(reading)
        return Result(
            address, answer.status, look, answer.target, answer.for_good, answer.to_https, place, packed
        )

    def _known_twins(self, address: Address) -> dict[int, Address]:
        """To tell whether a new page is a known one under another spelling, we need both as they are now."""
        if address.key in self.memory.pages or (self.memory.is_complete and not self.memory.pages):
            return {}
        others = other_spellings(address)
        self.memory.recall([other.key for other in others])
        twins = {other.key: other for other in others if other.key in self.memory.pages}
        self.wanted.update(twins)
        return twins

    def _count_answer(self, answer: Answer) -> None:
        self._failures_in_a_row = 0
        self._refusals_in_a_row = self._refusals_in_a_row + 1 if answer.status in REFUSALS else 0
        if self._refusals_in_a_row >= MOST_REFUSALS_IN_A_ROW and self.may_give_up and not self.stopped:
            self._refusals_in_a_row = 0
            if self.is_home_refused():
                self.has_given_up = True
                self.stopped = _(
                    "The site refused %(count)s requests in a row.", count=MOST_REFUSALS_IN_A_ROW
                )

    def _count_failure(self, error: Unavailable) -> None:
        self.last_failure = str(error)
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW and not self.stopped:
            self._failures_in_a_row = 0
            try:  # many broken links in a row are no reason to stop while the site itself answers
                self.fetcher.page(home_of(self.fetcher.site))
            except Unavailable as at_home:
                self.stopped = _(
                    "There were %(count)s failures in a row. %(error)s",
                    count=MOST_FAILURES_IN_A_ROW,
                    error=at_home,
                )
