"""What earlier crawls found on a site."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, TypeVar

from django.db import transaction

from recommender_app.catalogue.addresses import Address, Site, hash63
from recommender_app.catalogue.crawling.results import Look
from recommender_app.catalogue.store import BATCH
from recommender_app.catalogue.understanding import unread_keys
from recommender_app.models import Fetch, Page, Status, database

T = TypeVar("T")


class Known(NamedTuple):
    """A public page of the catalogue."""

    address: Address
    id: int
    imported: bool
    title: int  # a hash
    etag: str
    last_modified: str


class Record(NamedTuple):
    """A row of `Fetch`, without its leads."""

    status: str
    time: float
    failing_since: float | None
    lastmod: int | None
    look: Look


class Memory:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.pages: dict[int, Known] = {}
        self.records: dict[int, Record] = {}
        self.is_complete = False
        self.public = Page.objects.using(database()).filter(site=site.name, status=Status.PUBLIC)
        self._fetches = Fetch.objects.using(database()).filter(site=site.name)

    def recall_all(self) -> None:
        self._load({})
        for key in unread_keys(self.site.name) & self.pages.keys():
            self.pages[key] = self.pages[key]._replace(etag="", last_modified="")
        self.is_complete = True

    def recall(self, keys: Collection[int]) -> None:
        """A check of a few pages loads only what it needs."""
        if not self.is_complete:
            for batch in batches(list(keys)):
                self._load({"key__in": batch})

    def leads(self, keys: Sequence[int]) -> dict[int, bytes]:
        """Of one batch. Those of a whole site would take much memory."""
        stored = self._fetches.filter(key__in=[key for key in keys if key in self.records])
        return {key: bytes(leads) for key, leads in stored.values_list("key", "leads")}

    def write(self, fetches: Sequence[Fetch]) -> None:
        with transaction.atomic(database()):
            self.erase([fetch.key for fetch in fetches if fetch.key in self.records])
            Fetch.objects.bulk_create(fetches, ignore_conflicts=True)

    def erase(self, keys: Collection[int]) -> None:
        """The next crawl fetches these addresses whole."""
        for batch in batches(list(keys)):
            self._fetches.filter(key__in=batch).delete()

    def _load(self, which: dict[str, Sequence[int]]) -> None:
        pages = self.public.filter(**which).values_list(
            "key", "path", "pk", "imported", "title", "etag", "last_modified"
        )
        for key, path, pk, imported, title, etag, modified in pages.iterator():
            address = Address(self.site.name, path, key)
            self.pages[key] = Known(address, pk, imported, hash63(title), etag, modified)
        fetches = self._fetches.filter(**which).values_list(
            "key", "status", "time", "failing_since", "lastmod", *Look._fields
        )
        for key, status, time, failing_since, lastmod, *look in fetches.iterator():
            self.records[key] = Record(status, time, failing_since, lastmod, Look(*look))


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))
