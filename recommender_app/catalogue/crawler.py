"""Walks a site breadth first, and brings its catalogue up to date."""

import re
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

from recommender_app.catalogue import sitemaps, store
from recommender_app.catalogue.addresses import Address, home_of
from recommender_app.catalogue.fetching import Answer, Fetcher, Unavailable
from recommender_app.catalogue.reading import is_listing
from recommender_app.catalogue.store import Content, Finding
from recommender_app.catalogue.understanding import SiteTemplate
from recommender_app.conf import conf
from recommender_app.models import Page, State, Status
from recommender_app.progress import Progress, silent

DEEPEST = 30  # links from the home page or the sitemap
MOST_FAILURES_IN_A_ROW = 50
MEDIA = re.compile(r"\.(avif|docx|gif|gz|jpe?g|mp[34]|pdf|png|pptx|svg|webp|xlsx|zip)$", re.IGNORECASE)


class Known(NamedTuple):
    address: Address
    imported: bool
    etag: str
    last_modified: str
    links: bytes


@dataclass
class CrawlSummary:
    site: str
    answers: Counter[Status] = field(default_factory=Counter)
    pages: int = 0
    changed: int = 0
    too_deep: int = 0
    failed: int = 0
    last_failure: str = ""
    problems: list[str] = field(default_factory=list)  # anything that left the crawl incomplete


class Crawler:
    def __init__(self, fetcher: Fetcher, progress: Progress = silent) -> None:
        self.fetcher = fetcher
        self.site = fetcher.site
        self.progress = progress
        self.summary = CrawlSummary(self.site.origin)
        self.since = State.read().version
        self.public_pages = Page.objects.filter(site=self.site.name, status=Status.PUBLIC)
        self.known: dict[int, Known] = {}
        self.queued: set[int] = set()
        self.noticed: set[int] = set()  # linked addresses whose spelling we have seen
        self.public: set[int] = set()
        self.unlinked: set[int] = set()
        self.pointers: dict[Address, Answer] = {}
        self.failures_in_a_row = 0
        self.template = SiteTemplate.load(self.site.name)

    def crawl(self) -> CrawlSummary:
        """Visit everything that the sitemap and the home page lead to."""
        self._load_known()
        imported = [page.address for page in self.known.values() if page.imported]
        self._walk(
            [home_of(self.site), *sitemaps.listed(self.fetcher, self.summary.problems), *imported],
            follow=True,
        )
        self._settle_unreached()
        self._refuse_maintenance_redirect()
        self._save_aliases()
        self.summary.pages = len(self.public)
        return self.summary

    def check(self, addresses: list[Address]) -> CrawlSummary:
        """Visit only these addresses, and where they redirect to."""
        self._walk(addresses, follow=False)
        self._save_aliases()
        return self.summary

    def _load_known(self) -> None:
        rows = self.public_pages.values_list(
            "path", "key", "imported", "etag", "last_modified", "links", "menu_links"
        )
        for path, key, imported, etag, modified, links, menu_links in rows.iterator():
            address = Address(self.site.name, path, key)
            self.known[key] = Known(address, imported, etag, modified, bytes(links) + bytes(menu_links))
        self.noticed.update(self.known)

    def _settle_unreached(self) -> None:
        """Nothing leads to these pages any more. Those that moved hand on their history; the rest go."""
        unreached = self.known.keys() - self.queued
        # What failed may be just what leads to them. They are then only checked for being public.
        self.unlinked = unreached if self.public and not self.summary.problems else set()
        self._walk([self.known[key].address for key in sorted(unreached)], follow=False)

    def _refuse_maintenance_redirect(self) -> None:
        targets = Counter(
            self._destination(address)
            for address, answer in self.pointers.items()
            if address.key in self.known and not answer.for_good
        )
        for target, count in targets.items():
            if target and count > max(len(self.known) / 2, 1):
                self._save([Finding(target, Status.UNLINKED)] if target.key not in self.known else [])
                raise Unavailable(f"Most pages redirect to {target.path} for now.")

    def _walk(self, addresses: Iterable[Address], follow: bool) -> None:
        with ThreadPoolExecutor(1 if self.fetcher.delay else conf().CRAWL_THREADS) as pool:
            for _ in range(DEEPEST + 1):
                level = self._enqueue(addresses)
                addresses = next_level = dict[Address, None]()
                for start in range(0, len(level), store.BATCH):
                    findings: list[Finding] = []
                    batch = level[start : start + store.BATCH]
                    for address, answer in zip(batch, pool.map(self._fetch, batch), strict=True):
                        next_level.update(dict.fromkeys(self._digest(address, answer, findings, follow)))
                    self._save(findings)
        self.summary.too_deep += sum(address.key not in self.queued for address in addresses)

    def _enqueue(self, addresses: Iterable[Address]) -> list[Address]:
        level = []
        for address in addresses:
            is_media = MEDIA.search(address.path) and address.key not in self.known
            if address.key in self.queued or is_media or not address.path.startswith(self.site.root):
                continue
            if len(self.queued) >= conf().CRAWL_LIMIT:
                self.summary.problems.append(f"The crawl ended at CRAWL_LIMIT, {len(self.queued)} addresses.")
                break
            self.queued.add(address.key)
            level.append(address)
        return level

    def _fetch(self, address: Address) -> Answer | Unavailable:
        page = self.known.get(address.key)
        try:
            # Links are stored as hashes. To follow one that is no page yet, we need the HTML again.
            if page and self.noticed.issuperset(store.link_keys(page.links).tolist()):
                return self.fetcher.page(address, page.etag, page.last_modified)
            return self.fetcher.page(address)
        except Unavailable as error:
            return error

    def _digest(
        self, address: Address, answer: Answer | Unavailable, findings: list[Finding], follow: bool
    ) -> list[Address]:
        """Note the answer, and return the addresses to visit because of it."""
        self.progress("Crawling", self.summary.answers.total() + self.summary.failed + 1, len(self.queued))
        if isinstance(answer, Unavailable):
            self._note_failure(address, answer)
            return self._known_links(address) if follow else []
        self.failures_in_a_row = 0
        if is_listing(address):
            return list(answer.follow) if follow else []
        if answer.status == Status.PUBLIC and address.key in self.unlinked:
            answer = Answer(Status.UNLINKED)
        self.summary.answers[answer.status] += 1
        if answer.reading:
            self.noticed.update(link.key for link in (*answer.reading.links, *answer.reading.menu_links))
        if answer.status == Status.PUBLIC:
            self.public.add(address.key)
            if answer.reading is None:
                return self._known_links(address)
        if answer.target:
            self.pointers[address] = answer
        else:
            findings.append(Finding(address, answer.status, self._content(answer)))
        return [*(answer.follow if follow else ()), *([answer.target] if answer.target else [])]

    def _content(self, answer: Answer) -> Content | None:
        return self.template.content(answer.reading) if answer.reading else None

    def _note_failure(self, address: Address, error: Unavailable) -> None:
        self.summary.failed += 1
        self.failures_in_a_row += 1
        self.summary.last_failure = str(error)
        if address == home_of(self.site) or address.key not in self.known:
            self.summary.problems.append("Pages that it may lead to were not dropped as unlinked.")
        if self.failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
            raise Unavailable(f"The crawl stopped after {self.failures_in_a_row} failures in a row. {error}")

    def _known_links(self, address: Address) -> list[Address]:
        page = self.known.get(address.key)
        keys = store.link_keys(page.links).tolist() if page else []
        return [self.known[key].address for key in keys if key in self.known]

    def _save_aliases(self) -> None:
        # A canonical link that leads to no public page is a mistake, and its own page stands.
        standing = [
            Finding(address, Status.PUBLIC, self._content(answer))
            for address, answer in self.pointers.items()
            if answer.reading and self._destination(address) is None
        ]
        self._save(standing)
        for found in standing:
            self.public.add(found.address.key)
            del self.pointers[found.address]
        aliases = []
        for address, answer in self.pointers.items():
            target = self._destination(address)
            aliases.append(
                Finding(
                    address, answer.status if target else Status.LEADS_AWAY, None, target, answer.for_good
                )
            )
        self._save(aliases)

    def _destination(self, address: Address) -> Address | None:
        for _ in range(DEEPEST):
            target = self.pointers[address].target if address in self.pointers else None
            if target is None:
                return address if address.key in self.public else None
            address = target
        return None

    def _save(self, findings: list[Finding]) -> None:
        self.summary.changed += store.save(self.site.name, findings, since=self.since)
