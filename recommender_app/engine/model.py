"""The model: immutable arrays, in which a page is its index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

from recommender_app.engine.arrays import Bools, Floats, Ints, Rows, Strings
from recommender_app.engine.cards import Card, Details, title_numbers
from recommender_app.engine.storage import Tree, as_tree, from_tree

NOWHERE = -1
LONGEST_TRAIL = 20
MOST_TIPS = 10  # in one box
MOST_PUSHES = 1000  # every box weighs them all
SESSION_GAP = 30 * 60  # seconds of silence that end a session
T = TypeVar("T")


@dataclass(frozen=True)
class Pages:
    ids: Ints
    paths: Strings
    titles: Strings
    groups: Ints  # one number for each site and language; tips never leave their group
    links: Rows  # true where a page links to another only from a site-wide menu
    index_by_id: Ints  # an alias's id leads to the page that it stands for; the first and last lead nowhere
    details: Details
    unfit: Bools  # pages that are no tips, such as forms
    title_numbers: Ints  # equal where two pages have the same title

    @classmethod
    def of(
        cls, ids: Ints, cards: Sequence[Card], groups: Ints, links: Rows, index_by_id: Ints, unfit: Bools
    ) -> Self:
        paths, titles = Strings.of(card.url for card in cards), Strings.of(card.title for card in cards)
        return cls(
            ids, paths, titles, groups, links, index_by_id, Details.of(cards), unfit, title_numbers(cards)
        )

    def card(self, page: int) -> Card:
        return self.details.card(page, self.paths[page], self.titles[page])

    def __len__(self) -> int:
        return len(self.ids)

    def index_of(self, page_id: int) -> int:
        return int(self.index_by_id.item(page_id)) if page_id < len(self.index_by_id) else NOWHERE

    def indexes_of(self, page_ids: Sequence[int]) -> list[int]:
        indexes: list[int] = self.index_by_id.take(page_ids, mode="clip").tolist()
        return indexes


@dataclass(frozen=True)
class Addresses:
    """The hashed address of every page and alias, in ascending order, and the page id behind it."""

    hashes: Ints
    ids: Ints  # negative where the address only redirects to that page

    def find(self, address_hash: int) -> int | None:
        position = int(self.hashes.searchsorted(address_hash))
        found = position < len(self.hashes) and self.hashes.item(position) == address_hash
        return int(self.ids.item(position)) if found else None

    def find_all(self, address_hashes: Ints) -> Ints:
        """The ids for those hashes that are known."""
        positions = self.hashes.searchsorted(address_hashes) % len(self.hashes)
        ids: Ints = self.ids[positions[self.hashes[positions] == address_hashes]]
        return ids


@dataclass(frozen=True)
class Usage:
    sessions: Ints  # how many sessions hold the page
    share: Floats  # the same, as a share of the sum over all pages
    together: Rows  # how many sessions hold both pages


@dataclass(frozen=True)
class Model:
    pages: Pages
    addresses: Addresses
    usage: Usage
    similar: Rows  # TF-IDF cosine, for each page's closest pages
    arrays: Mapping[str, Tree]  # what each strategy's `fit` gave, under its name

    def arrays_as(self, name: str, kind: type[T]) -> T:
        """A strategy's arrays, as the dataclass that its `fit` returned."""
        if name not in self._dataclasses:
            self._dataclasses[name] = from_tree(self.arrays[name], kind)
        arrays: T = self._dataclasses[name]
        return arrays

    def with_arrays(self, by_name: Mapping[str, Any]) -> Self:
        """Each value is a mapping or a dataclass of arrays. None stores nothing."""
        trees = {name: as_tree(arrays) for name, arrays in by_name.items() if arrays is not None}
        return replace(self, arrays={**self.arrays, **trees})

    @cached_property
    def _dataclasses(self) -> dict[str, Any]:
        return {}
