"""Learns and stores what a site's pages share, and takes it out of each."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import islice
from typing import Self

from django.db.models import QuerySet

from recommender_app.catalogue import store
from recommender_app.catalogue.addresses import Address
from recommender_app.catalogue.reading.clues import Clues, Reading
from recommender_app.catalogue.store import Content, Finding
from recommender_app.catalogue.understanding import cards
from recommender_app.catalogue.understanding.fitness import Fitness
from recommender_app.catalogue.understanding.shared import Shared, find_shared
from recommender_app.catalogue.understanding.titles import title_of
from recommender_app.models import Page, State, Status, Template, database

SAMPLE = 1000
NO_EXTRA = {"title", "summary", "image", "date", "section", "tip"}


class SiteTemplate:
    def __init__(self, site: str, shared: Shared) -> None:
        self.site = site
        self.shared = shared
        self._understood: set[int] = set()

    @classmethod
    def load(cls, site: str) -> Self:
        """The template that the last crawl saved."""
        stored = Template.objects.using(database()).filter(site=site).values_list("shared", flat=True).first()
        return cls(site, Shared(**{name: frozenset(marks) for name, marks in (stored or {}).items()}))

    @classmethod
    def learn(cls, site: str, readings: Iterable[Reading]) -> Self:
        """The template of these fresh readings of public pages and of the stored ones. Writes nothing."""
        # Keys are hashes, so the lowest make a fair sample that stays the same from crawl to crawl.
        fresh = heapq.nsmallest(SAMPLE, readings, key=lambda reading: reading.address.key)
        sample = {reading.address.key: reading.clues for reading in fresh}
        for key, packed in _read_pages(site).values_list("key", "reading")[:SAMPLE]:
            if key not in sample:
                sample[key] = Clues.unpack(packed)
        return cls(site, find_shared(sample[key] for key in sorted(sample)[:SAMPLE]))

    def content(self, reading: Reading) -> Content:
        self._understood.add(reading.address.key)
        return _content(reading, self.shared)

    def save(self) -> int:
        """Store the template, correct the stored pages if it has changed, and return how many changed."""
        before = self.load(self.site).shared
        if before == self.shared:
            return 0
        since = State.read().version
        corrections, changed = self._corrections(before), 0
        while batch := list(islice(corrections, store.BATCH)):
            changed += store.save(self.site, batch, since=since)
        # Last, so that the next crawl finishes the corrections if this one dies.
        shared = {name: sorted(marks) for name, marks in asdict(self.shared).items()}
        Template.objects.update_or_create(site=self.site, defaults={"shared": shared})
        return changed

    def _corrections(self, before: Shared) -> Iterator[Finding]:
        pages = _read_pages(self.site)
        keys = [key for key in pages.values_list("key", flat=True) if key not in self._understood]
        for start in range(0, len(keys), store.BATCH):
            for page in pages.filter(key__in=keys[start : start + store.BATCH]).defer("text"):
                reading = _stored_reading(page)
                if (content := _content(reading, self.shared)) != _content(reading, before):
                    yield Finding(reading.address, Status.PUBLIC, content)


def unread_keys(site: str) -> set[int]:
    """The public pages without a stored reading. They have to be fetched in full, changed or not."""
    unread = Page.objects.filter(site=site, status=Status.PUBLIC, reading=b"")
    return set(unread.values_list("key", flat=True))


def _read_pages(site: str) -> QuerySet[Page]:
    pages = Page.objects.using(database()).filter(site=site, status=Status.PUBLIC)
    return pages.exclude(reading=b"").order_by("key")


def _stored_reading(page: Page) -> Reading:
    clues = Clues.unpack(page.reading)
    # The last template may have moved links of the content to the menus. The blocks still have those.
    links = {*store.link_keys(page.links).tolist(), *(key for block in clues.blocks for key in block.links)}
    menu_links = set(store.link_keys(page.menu_links).tolist()) - links
    return Reading(
        Address(page.site, page.path, page.key),
        clues,
        links=[Address(page.site, "", key) for key in links],
        menu_links=[Address(page.site, "", key) for key in menu_links],
        etag=page.etag,
        last_modified=page.last_modified,
    )


def _content(reading: Reading, shared: Shared) -> Content:
    page, says = reading.clues, reading.clues.overrules
    own, in_menus = shared.split(page.blocks)
    title = says.get("title") or title_of(page, shared)
    picture = says.get("image", cards.picture_of(page, shared))
    links = [link for link in reading.links if link.key not in in_menus]
    return Content(
        title=title,
        text=" ".join(block.text for block in own),
        language=page.language,
        section=says.get("section", page.section),
        summary=says.get("summary", cards.summary_of(page, own, title, shared)),
        image=picture,
        date=cards.date_of(page, shared),
        extra={name: value for name, value in says.items() if name not in NO_EXTRA},
        unfit=Fitness(reading, own, title, picture, shared).reason(),
        links=links,
        menu_links=reading.menu_links + [link for link in reading.links if link.key in in_menus],
        etag=reading.etag,
        last_modified=reading.last_modified,
        reading=page.pack(),
    )
