"""Which pages have similar text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.preprocessing import normalize

from recommender_app.engine.arrays import Bools, Floats, Ints, Strings, starts_of
from recommender_app.engine.data.matrices import (
    blocks,
    is_among_largest,
    largest_per_row,
    only,
    row_numbers,
    to_rows,
    with_values,
)
from recommender_app.engine.data.text import (
    WORD_NUMBERS,
    WORDS_PER_PAGE,
    WordIndex,
    damped,
    numbers_of,
    rarity,
    runs_in,
    words_of,
)

NEIGHBOURS = 50
PIECE = 4  # letters. Pieces of words match across inflections and compounds, in any language
OPENING_WORDS = 45
# Comparing all pages by all that they say is quadratic. So the larger the site, the fewer of a page's words
# and pieces count, and the fewer pages each of those leads to.
PAGES_TIMES_WORDS_IN_PIECES = 2_000_000
PAGES_TIMES_TERMS_PER_PAGE = 6_000_000
MOST_TERMS_PER_PAGE = 900
PAGES_TIMES_PAGES_PER_TERM = 5_000_000
MOST_INDEXED = 2_000_000  # pairs of a word and a page that the model keeps, at 6 bytes each


@dataclass(frozen=True)
class Texts:
    """Each matrix has a TF-IDF vector for every page."""

    words: csr_array  # only the most telling
    titles: csr_array  # with the same columns
    terms: csr_array  # the words, their pieces and those of the opening, side by side
    lengths: Floats  # in words
    numbers: Ints  # of the word in each column
    pages_with_word: Ints

    @classmethod
    def of(cls, texts: Iterable[str], titles: Strings) -> Self:
        spellings: dict[int, str] = {}
        uses, in_titles = (_uses(map(words_of, one), spellings) for one in (texts, titles))
        numbers = _numbers(spellings)
        uses, in_titles = (_narrowed(one, numbers) for one in (uses, in_titles))
        opening = only(uses, np.arange(uses.nnz) - uses.indptr[row_numbers(uses.indptr)] < OPENING_WORDS)
        pages_with_word = np.bincount(uses.indices, minlength=len(numbers)).astype(np.int32)
        words, most = tf_idf(uses, pages_with_word), PAGES_TIMES_WORDS_IN_PIECES // len(titles) + 1
        pieces = pieces_of([f" {spellings.get(number)} " for number in numbers.tolist()])
        telling = only(uses, is_among_largest(words, most))
        parts = words, tf_idf(telling @ pieces), tf_idf(largest_per_row(opening.sign(), most) @ pieces)
        most = min(PAGES_TIMES_TERMS_PER_PAGE // len(titles) + 1, MOST_TERMS_PER_PAGE)
        terms = hstack(
            [largest_per_row(_shared(part), most // len(parts) + 1) for part in parts], format="csr"
        )
        return cls(
            largest_per_row(words, WORDS_PER_PAGE),
            tf_idf(in_titles, pages_with_word),
            terms / np.float32(np.sqrt(len(parts))),
            uses.sum(axis=1),
            numbers,
            pages_with_word,
        )

    def index(self, unfit: Bools) -> WordIndex:
        words = largest_per_row(self.words, MOST_INDEXED // len(unfit) + 1)
        return WordIndex(self.numbers, self.pages_with_word, to_rows(by_term(words, unfit), np.float16))


def tf_idf(uses: csr_array, pages_with_term: Ints | None = None) -> csr_array:
    if pages_with_term is None:
        pages_with_term = np.bincount(uses.indices, minlength=uses.shape[1])
    weights = damped(uses.data) * rarity(pages_with_term, uses.shape[0])[uses.indices]
    return csr_array(normalize(with_values(uses, weights), copy=False))


def telling_words(texts: Iterable[str]) -> csr_array:
    return largest_per_row(tf_idf(_counts(map(words_of, texts))), WORDS_PER_PAGE)


def pieces_of(texts: Iterable[str]) -> csr_array:
    """How often each text holds each piece."""
    return _counts(runs_in(text, PIECE) for text in texts)


def by_term(vectors: csr_array, unfit: Bools) -> csr_array:
    """For each term, the possible tips that it tells most about."""
    most = max(NEIGHBOURS, PAGES_TIMES_PAGES_PER_TERM // len(unfit))
    return largest_per_row(only(vectors, ~unfit[row_numbers(vectors.indptr)]).T.tocsr(), most)


def similar_pages(terms: csr_array, groups: Ints, unfit: Bools) -> csr_array:
    """The cosine between each page and the closest that could be its tips."""
    leads_to, found = by_term(terms, unfit), []
    for block in blocks(np.arange(len(groups))):
        cosines = terms[block] @ leads_to
        pages, others = block[row_numbers(cosines.indptr)], cosines.indices
        comparable = (pages != others) & (groups[pages] == groups[others])
        found.append(largest_per_row(only(cosines, comparable), NEIGHBOURS))
    return vstack(found, format="csr")


def _counts(texts: Iterator[list[str]]) -> csr_array:
    spellings: dict[int, str] = {}
    return _narrowed(_uses(texts, spellings), _numbers(spellings))


def _numbers(spellings: dict[int, str]) -> Ints:
    return np.array(sorted(spellings) or [0], np.int32)  # a matrix needs a column


def _uses(texts: Iterator[list[str]], spellings: dict[int, str]) -> csr_array:
    """A row for each text, with its words in the order of their first use. Notes how each is spelled."""
    numbers, uses = [], []
    for counts in map(Counter, texts):
        numbers.append(numbers_of(counts))
        uses.append(np.fromiter(counts.values(), np.float32, len(counts)))
        spellings.update(zip(numbers[-1].tolist(), counts, strict=True))
    parts = np.concatenate(uses), np.concatenate(numbers), starts_of(list(map(len, uses))).astype(np.int32)
    return csr_array(parts, shape=(len(uses), WORD_NUMBERS))


def _narrowed(uses: csr_array, numbers: Ints) -> csr_array:
    """With a column for each of these numbers only."""
    columns = np.zeros(WORD_NUMBERS, np.int32)
    columns[numbers] = np.arange(len(numbers))
    return csr_array((uses.data, columns[uses.indices], uses.indptr), shape=(uses.shape[0], len(numbers)))


def _shared(vectors: csr_array) -> csr_array:
    """Without the terms that only one page has."""
    return only(vectors, np.bincount(vectors.indices, minlength=1)[vectors.indices] > 1)
