"""The equivalence classes of Velásquez and Palade: pages that hold similar information."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from recommender_app.engine.arrays import Floats, Ints
from recommender_app.engine.data.similarity import telling_words

DIMENSIONS = 50
BLOCK = 20_000


@dataclass(frozen=True)
class Classes:
    kind: str
    numbers: Ints  # by page
    words: csr_array

    @classmethod
    def of(cls, sections: Sequence[str], texts: Iterable[str]) -> Self:
        words = telling_words(texts)
        names, numbers = np.unique(np.array(sections, object), return_inverse=True)
        if np.count_nonzero(names != "") > 1:
            return cls("sections", numbers, words)
        directions, strengths, _ = randomized_svd(words, DIMENSIONS, n_iter=2, random_state=0)
        count = max(round((len(sections) / 2) ** 0.5), 1)
        numbers = MiniBatchKMeans(count, n_init=3, random_state=0).fit_predict(
            normalize(directions * strengths)
        )
        return cls("text clusters", numbers, words)

    def cosines(self, these: Ints, those: Ints) -> Floats:
        """The paper's dp, pair by pair. It is 1 for a page and itself."""
        blocks = [slice(start, start + BLOCK) for start in range(0, len(these), BLOCK)]
        found = [self.words[these[block]].multiply(self.words[those[block]]).sum(axis=1) for block in blocks]
        return np.where(these == those, 1, np.concatenate([*found, np.zeros(0)]))
