"""What pages say about each other before anyone has visited them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from recommender_app.engine.arrays import Bools, Floats, Ints
from recommender_app.engine.data.affinity import Clues
from recommender_app.engine.data.links import links_of
from recommender_app.engine.data.matrices import divided
from recommender_app.engine.data.similarity import Texts
from recommender_app.engine.data.text import WordIndex
from recommender_app.engine.model import VECTOR_LENGTH, Pages

DIMENSIONS = 31
COSINE_SCALE = 31 / 16  # gives the product about the range of a logarithm of a rate


@dataclass(frozen=True)
class Content:
    groups: Ints
    unfit: Bools
    dates: Ints
    links: csr_array  # without site-wide menus, which say nothing about a page
    menus: csr_array
    similar: csr_array
    affinity: csr_array  # the chance that an editor would pick each other page
    vectors: Floats
    words: WordIndex

    @classmethod
    def of(cls, pages: Pages, texts: Iterable[str]) -> Self:
        found = Texts.of(texts, pages.titles)
        clues = Clues(pages, found)
        return cls(
            pages.groups,
            pages.unfit,
            pages.details.dates,
            clues.links,
            links_of(pages, from_menu=True),
            clues.similar,
            clues.affinity(),
            _vectors(clues.links, found.words),
            found.index(pages.unfit),
        )

    def small_vectors(self) -> Ints:
        """Without the constant column, and in a byte for each part."""
        return np.asarray(np.round(self.vectors[:, :-1] * (VECTOR_LENGTH / np.sqrt(COSINE_SCALE))), np.int8)


def _vectors(links: csr_array, words: csr_array) -> Floats:
    """Vectors whose dot product grows with the cosine between two pages' links and words, from 0 to 4."""
    linked = (links + links.T).tocsr()
    linked = divided(linked, np.sqrt(linked.sum(axis=1) + 1)).T.tocsr()  # a link with a hub says less
    profile = hstack([normalize(linked), words], format="csr")
    directions, strengths, _ = randomized_svd(profile, DIMENSIONS, n_iter=2, transpose=False, random_state=0)
    unit = normalize(directions * np.sqrt(strengths))
    # The constant column lifts every cosine above zero.
    vectors = np.hstack([unit, np.full((len(unit), 1), 1.01)]) * np.sqrt(COSINE_SCALE)
    return np.asarray(vectors, np.float32)
