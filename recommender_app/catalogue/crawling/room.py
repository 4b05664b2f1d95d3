"""Shares out CRAWL_LIMIT, so that a trap of endless addresses cannot crowd out the rest of a site."""

from collections import Counter
from collections.abc import Iterable

from recommender_app.catalogue.addresses import Address
from recommender_app.conf import conf


class Room:
    """Known pages have their places whatever else turns up."""

    def __init__(self, root: str, known: Iterable[Address]) -> None:
        self.root, self.limit = root, conf().CRAWL_LIMIT
        self.is_exceeded = False
        self._folders = Counter(map(self._folder, known))
        self._taken = self._folders.total()
        # A catalogue that a trap has filled must still take in what the rest of the site adds.
        self._spare = min(self._taken, self.limit) // 10

    def is_crowded(self, address: Address | None) -> bool:
        """Whether its folder has had half of the room, so that other folders come first."""
        return address is not None and self._folders[self._folder(address)] >= self.limit / 2

    def take(self, address: Address | None, depth: int) -> bool:
        spare = self._spare // 2 if address and not self.is_crowded(address) else 0
        if self._taken >= self.limit + (self._spare if depth <= 1 else spare):
            self.is_exceeded = True
            return False
        self._taken += 1
        if address:
            self._folders[self._folder(address)] += 1
        return True

    @property
    def fullest_folder(self) -> str:
        return max(self._folders, key=self._folders.__getitem__, default=self.root)

    def _folder(self, address: Address) -> str:
        name, slash, _ = address.path.removeprefix(self.root).partition("/")
        return self.root + name + slash if slash else self.root
