"""Which page an imported address stands for."""

import re

from django.utils.translation import gettext_noop

from recommender_app.catalogue import store
from recommender_app.catalogue.addresses import Address, address_hash, is_excluded, parse
from recommender_app.catalogue.directory import Directory
from recommender_app.models import Status
from recommender_app.progress import Progress

UNKNOWN = gettext_noop("not a page in the catalogue")
ASSET = gettext_noop("an image, script or other file")
FILE_ENDING = re.compile(
    r"\.(?!([sx]?html?|php\d?|aspx?|jsp|cfm|cgi|pl|do)$)\d?[a-z]\w{0,10}$", re.IGNORECASE
)


class PageFinder:
    """With `add_pages`, an unknown address gets a negative id until `save` makes a page of it."""

    def __init__(self, directory: Directory, add_pages: bool) -> None:
        self._directory, self._add_pages = directory, add_pages
        self._proposed: dict[int, tuple[int, Address]] = {}  # by address key

    def find(self, url: str, site: str | None = None) -> int | str:
        """The page's id, or the reason why there is none."""
        address = parse(url, site)
        if address is None:
            return UNKNOWN
        if page_id := self._directory.find(address):
            return page_id
        if FILE_ENDING.search(address.path.partition("?")[0]):
            return ASSET
        if not self._add_pages or _hash(address) in self._directory.ids or is_excluded(address.path):
            return UNKNOWN
        return self._proposed.setdefault(address.key, (-1 - len(self._proposed), address))[0]

    def save(self, proposed_ids: set[int], progress: Progress) -> dict[int, int]:
        """Make pages of these proposals, and return the id that each got."""
        chosen = {number: address for number, address in self._proposed.values() if number in proposed_ids}
        findings = [store.Finding(address, Status.PUBLIC, store.Content()) for address in chosen.values()]
        store.save("", findings, progress=progress)
        ids = Directory.read().ids
        return {number: ids[_hash(address)] for number, address in chosen.items()}


def _hash(address: Address) -> int:
    return address_hash(address.site, address.key)
