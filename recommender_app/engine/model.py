"""The model: immutable arrays, in which a page is its index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from recommender_app.engine.arrays import Bools, Floats, Ints, Rows, Strings
from recommender_app.engine.cards import Card, Details, name_number
from recommender_app.engine.data.text import WordIndex
from recommender_app.engine.storage import Tree, as_tree, from_tree

NOWHERE = -1
LONGEST_TRAIL = 20
MOST_TIPS = 10  # in one box
MOST_PUSHES = 1000  # every box weighs them all
SESSION_GAP = 30 * 60  # seconds of silence that end a session
VECTOR_LENGTH = 127  # so that each part fits in a byte
T = TypeVar("T")


@dataclass(frozen=True)
class Pages:
    ids: Ints
    paths: Strings
    titles: Strings
    groups: Ints  # one number for each site and language; tips never leave their group
    group_names: NDArray[np.str_]  # by that number
    links: Rows  # true where a page links to another only from a site-wide menu
    index_by_id: Ints  # an alias's id leads to the page that it stands for; the first and last lead nowhere
    details: Details
    unfit: Bools  # pages that are no tips, such as forms
    title_numbers: Ints  # equal where two pages have the same title
    section_numbers: Ints  # the same for their sections
    links_in: Ints  # how many pages link to it, outside site-wide menus
    by_path: Ints  # the built pages, in the order of their paths

    @classmethod
    def of(
        cls,
        ids: Ints,
        cards: Sequence[Card],
        groups: Sequence[str],
        links: Rows,
        index_by_id: Ints,
        unfit: Bools,
    ) -> Self:
        group_names, group_numbers = np.unique(groups, return_inverse=True)
        return cls(
            ids=ids,
            paths=Strings.of(card.url for card in cards),
            titles=Strings.of(card.title for card in cards),
            groups=group_numbers.astype(np.int32),
            group_names=group_names,
            links=links,
            index_by_id=index_by_id,
            details=Details.of(cards),
            unfit=unfit,
            title_numbers=np.array([name_number(card.title) for card in cards], np.int64),
            section_numbers=np.array([name_number(card.section) for card in cards], np.int64),
            links_in=np.bincount(links.columns[~links.values], minlength=len(ids)).astype(np.int32),
            by_path=np.array(sorted(range(len(cards)), key=lambda page: cards[page].url), np.int32),
        )

    def section_mates(self, page: int, among: Ints) -> Ints:
        """A page without a section has none."""
        is_mate = (self.section_numbers == self.section_numbers[page]) & (self.groups == self.groups[page])
        return among[is_mate[among]] if self.card(page).section else among[:0]

    def card(self, page: int) -> Card:
        return self.details.card(page, self.paths[page], self.titles[page])

    def __len__(self) -> int:
        return len(self.ids)

    def index_of(self, page_id: int) -> int:
        return int(self.index_by_id.item(page_id)) if page_id < len(self.index_by_id) else NOWHERE

    def indexes_of(self, page_ids: Sequence[int]) -> list[int]:
        indexes: list[int] = self.index_by_id.take(page_ids, mode="clip").tolist() if page_ids else []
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
        if not len(self.hashes):
            return self.ids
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
    order: Ints  # all pages: the most read first, and of those that tie, the most linked
    similar: Rows  # TF-IDF cosine, for each page's closest pages
    vectors: Ints  # close for pages that are alike in text and links
    words: WordIndex
    arrays: Mapping[str, Tree]  # what each strategy's `fit` gave, under its name

    @property
    def built(self) -> "Model":
        """As the rebuild left it. A page with an index beyond those is new: see `amending`."""
        return self

    def guests_of(self, page: int) -> Sequence[tuple[int, int]]:
        """The new pages that are like this one, each with this page's rank among those most like it."""
        return ()

    def stand_in(self, page: int) -> int:
        """The page itself, or for a new one the built page that is most like it, or NOWHERE."""
        return page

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
