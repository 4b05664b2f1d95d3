"""Which pages have similar text."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from recommender_app.engine.arrays import Bools, Ints
from recommender_app.engine.data.matrices import largest_per_row, only, row_numbers

NEIGHBOURS = 50
# Comparing every pair by every word is quadratic. A page is compared by its most telling words, and a word
# leads to the pages that it tells most about: all of them on a small site, fewer on a large one.
WORDS_PER_PAGE = 100
PAGES_TIMES_PAGES_PER_WORD = 5_000_000
BLOCK = 2000


def telling_words(texts: Iterable[str]) -> csr_array:
    """A TF-IDF vector for each page."""
    return largest_per_row(_tf_idf(texts), WORDS_PER_PAGE)


def similar_pages(vectors: csr_array, groups: Ints, unfit: Bools) -> csr_array:
    """The TF-IDF cosine between each page and the closest that could be its tips."""
    pages_per_word = max(NEIGHBOURS, PAGES_TIMES_PAGES_PER_WORD // len(groups))
    by_word = largest_per_row(only(vectors, ~unfit[row_numbers(vectors.indptr)]).T.tocsr(), pages_per_word)
    blocks = []
    for start in range(0, len(groups), BLOCK):
        cosines = vectors[start : start + BLOCK] @ by_word
        pages, others = row_numbers(cosines.indptr) + start, cosines.indices
        comparable = (pages != others) & (groups[pages] == groups[others])
        blocks.append(largest_per_row(only(cosines, comparable), NEIGHBOURS))
    return vstack(blocks, format="csr")


def _tf_idf(texts: Iterable[str]) -> csr_array:
    words = HashingVectorizer(token_pattern=r"[^\W_]{2,}", alternate_sign=False, norm=None, dtype=np.float32)
    counts = csr_array(words.transform(texts))
    _, columns = np.unique(counts.indices, return_inverse=True)
    shape = (counts.shape[0], columns.max(initial=0) + 1)
    counts = csr_array((counts.data, columns.astype(np.int32), counts.indptr), shape=shape)
    return csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
