"""Which pages have similar text."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.preprocessing import normalize

from recommender_app.engine.arrays import Bools, Ints, starts_of
from recommender_app.engine.data.matrices import largest_per_row, only, row_numbers, to_rows
from recommender_app.engine.data.text import WORD_NUMBERS, WORDS_PER_PAGE, WordIndex, counted, rarity

NEIGHBOURS = 50
# A word leads to the pages that it tells most about: all of them on a small site, fewer on a large one.
PAGES_TIMES_PAGES_PER_WORD = 5_000_000
MOST_INDEXED = 2_000_000  # pairs of a word and a page that the model keeps, at 6 bytes each
BLOCK = 2000


@dataclass(frozen=True)
class Texts:
    vectors: csr_array  # the most telling parts of each page's TF-IDF vector
    numbers: Ints  # of the word in each column
    pages_with_word: Ints

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        counts = _counts(texts)
        pages_with_word = np.bincount(counts.indices, minlength=1).astype(np.int32)
        is_used = pages_with_word > 0
        is_used[0] = True  # a matrix needs a column
        weights = counts.data * rarity(pages_with_word, counts.shape[0])[counts.indices]
        columns = (np.cumsum(is_used, dtype=np.int32) - 1)[counts.indices]
        vectors = csr_array((weights, columns, counts.indptr), shape=(counts.shape[0], is_used.sum()))
        return cls(
            largest_per_row(normalize(vectors, copy=False), WORDS_PER_PAGE),
            np.flatnonzero(is_used).astype(np.int32),
            pages_with_word[is_used],
        )

    def by_word(self, unfit: Bools) -> csr_array:
        """For each word, the pages that it leads to."""
        pages_per_word = max(NEIGHBOURS, PAGES_TIMES_PAGES_PER_WORD // len(unfit))
        fit = only(self.vectors, ~unfit[row_numbers(self.vectors.indptr)])
        return largest_per_row(fit.T.tocsr(), pages_per_word)

    def index(self, by_word: csr_array) -> WordIndex:
        if by_word.nnz > MOST_INDEXED:
            by_word = largest_per_row(by_word.T.tocsr(), max(MOST_INDEXED // by_word.shape[1], 1)).T.tocsr()
        return WordIndex(self.numbers, self.pages_with_word, to_rows(by_word, np.float16))


def similar_pages(vectors: csr_array, by_word: csr_array, groups: Ints) -> csr_array:
    """The TF-IDF cosine between each page and the closest that could be its tips."""
    blocks = []
    for start in range(0, len(groups), BLOCK):
        cosines = vectors[start : start + BLOCK] @ by_word
        pages, others = row_numbers(cosines.indptr) + start, cosines.indices
        comparable = (pages != others) & (groups[pages] == groups[others])
        blocks.append(largest_per_row(only(cosines, comparable), NEIGHBOURS))
    return vstack(blocks, format="csr")


def _counts(texts: Iterable[str]) -> csr_array:
    numbers, weights = zip(*map(counted, texts), strict=True)
    starts = starts_of(list(map(len, numbers))).astype(np.int32)
    parts = np.concatenate(weights), np.concatenate(numbers), starts
    return csr_array(parts, shape=(len(numbers), WORD_NUMBERS))
