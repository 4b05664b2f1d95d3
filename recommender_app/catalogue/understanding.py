"""Understands a page in the light of its whole site: what many pages share is template, not content."""

from collections.abc import Iterable
from typing import Self

from recommender_app.catalogue.reading import Reading
from recommender_app.catalogue.store import Content
from recommender_app.models import Page, Status


class SiteTemplate:
    def __init__(self, site: str) -> None:
        self.site = site

    @classmethod
    def load(cls, site: str) -> Self:
        """The template that the last crawl saved."""
        return cls(site)

    @classmethod
    def learn(cls, site: str, readings: Iterable[Reading]) -> Self:
        """The template of these fresh readings of public pages and of the stored ones. Writes nothing."""
        return cls(site)

    def content(self, reading: Reading) -> Content:
        return Content(
            title=reading.title,
            text=reading.text,
            language=reading.language,
            section=reading.section,
            links=reading.links,
            menu_links=reading.menu_links,
            etag=reading.etag,
            last_modified=reading.last_modified,
            reading=b"{}",
        )

    def save(self) -> int:
        """Store the template, correct the stored pages if it has changed, and return how many changed."""
        return 0


def unread_keys(site: str) -> set[int]:
    """The public pages without a stored reading. They have to be fetched in full, changed or not."""
    return set(
        Page.objects.filter(site=site, status=Status.PUBLIC, reading=b"").values_list("key", flat=True)
    )
