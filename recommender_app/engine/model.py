"""The model: immutable arrays, in which a page is its index."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from recommender_app.engine.arrays import Floats, Ints, Rows, Strings
from recommender_app.engine.evidence import context_key

NOWHERE = -1
LONGEST_TRAIL = 20
MOST_TIPS = 10  # in one box
MOST_PUSHES = 1000  # every box weighs them all
MOST_CANDIDATES = MOST_PUSHES + 200  # a trail itself proposes at most 112
SESSION_GAP = 30 * 60  # seconds of silence that end a session
BEHAVIOUR_STEPS = 6  # the H of Velásquez and Palade


@dataclass(frozen=True)
class Pages:
    ids: Ints
    paths: Strings
    titles: Strings
    groups: Ints  # one number for each site and language; tips never leave their group
    links: Rows  # true where a page links to another only from a site-wide menu
    index_by_id: Ints  # an alias's id leads to the page that it stands for; the first and last lead nowhere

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
class Neighbours:
    """For each row a fixed number of pages, strongest first, padded with the row's own page."""

    pages: Ints
    values: NDArray[Any]


@dataclass(frozen=True)
class Evidence:
    """What `blend` knows. Evidence comes in words of eight bytes, laid out as `engine.evidence` says."""

    lists: Neighbours  # several rows for each page, then one for each context
    context_keys: Ints  # ascending; each stands for the current page and one earlier page
    close: Neighbours  # for summing over the whole trail
    page_words: Ints
    vectors: Floats  # from text and links

    @cached_property
    def contexts(self) -> tuple[memoryview, memoryview]:
        """The keys, and where each current page's keys start. A memoryview gives plain numbers quickly."""
        size = len(self.page_words)
        starts = self.context_keys.searchsorted(context_key(0, 0, np.arange(size + 1), size))
        return self.context_keys.data, starts.astype(np.int32).data


@dataclass(frozen=True)
class Network:
    first: Floats
    floor: Floats  # the last unit has none, so it is linear
    second: Floats

    def interest(self, evidence: Floats) -> Floats:
        """The logarithm of each candidate's chance of being wanted, up to a constant."""
        hidden = evidence.dot(self.first)
        scores: Floats = np.maximum(hidden, self._floors[: len(hidden)], out=hidden).dot(self.second)
        return scores

    @cached_property
    def _floors(self) -> Floats:
        return np.tile(self.floor, (MOST_CANDIDATES, 1))  # twice as fast as broadcasting


@dataclass(frozen=True)
class Blending:
    evidence: Evidence
    network: Network
    overlap: Neighbours  # what showing the row's page takes off each other page's score
    landing: Neighbours  # the box for a trail of one page, with the number of each tip's reason
    trials: Neighbours  # a new page, and in how many of four boxes it gets the last place


@dataclass(frozen=True)
class Behaviours:
    """Behaviour vectors, one to a row. A short one is padded with NOWHERE and a share of zero."""

    pages: Ints
    shares: Floats  # of the row's time

    def __len__(self) -> int:
        return len(self.pages)

    @property
    def lengths(self) -> Ints:
        lengths: Ints = (self.pages != NOWHERE).sum(axis=1, dtype=np.uint8)
        return lengths

    def take(self, rows: Ints | slice) -> Self:
        return type(self)(self.pages[rows], self.shares[rows])


@dataclass(frozen=True)
class ClusterMap:
    """What `clusters` knows. The largest cluster comes first."""

    winners: Ints  # how many sessions each neuron of the map wins
    positions: Ints  # the row and column of each cluster's neuron
    centroids: Behaviours
    sessions: Ints  # how many sessions are nearest to each centroid

    @classmethod
    def unbuilt(cls) -> Self:
        shape = (0, BEHAVIOUR_STEPS)
        centroids = Behaviours(np.zeros(shape, np.int32), np.zeros(shape, np.float32))
        return cls(np.zeros((0, 0), np.int64), np.zeros((0, 2), np.int64), centroids, np.zeros(0, np.int64))

    @property
    def is_built(self) -> bool:
        """A built map may still have no clusters."""
        return self.winners.size > 0


@dataclass(frozen=True)
class Model:
    pages: Pages
    addresses: Addresses
    usage: Usage
    similar: Rows  # TF-IDF cosine, for each page's closest pages
    blending: Blending
    behaviours: Behaviours  # the sample that `with_clusters` trains on, newest first
    clusters: ClusterMap
