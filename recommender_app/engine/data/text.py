"""The words of a text, and the index that finds pages by them. Web workers use it, so it has no SciPy."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

import numpy as np

from recommender_app.engine.arrays import Bools, Floats, Ints, Rows

WORD = re.compile(r"[^\W_]{2,}")
WORD_NUMBERS = 2**20  # words that share a number count as one, which bounds the index
WORDS_PER_PAGE = 100  # comparing every pair of pages by every word is quadratic


def words_of(text: str) -> list[str]:
    """The only place where text is cut up. After a change here, raise `storage.FORMAT`."""
    return WORD.findall(text.lower())


class Words(NamedTuple):
    numbers: Ints  # ascending
    weights: Floats


def counted(text: str) -> Words:
    """Each further use of a word adds less to its weight."""
    counts = Counter(words_of(text))
    numbers = np.fromiter(map(crc32, map(str.encode, counts)), np.uint32, len(counts)) % WORD_NUMBERS
    numbers, places = np.unique(numbers.astype(np.int32), return_inverse=True)
    return Words(numbers, 1 + np.log(np.bincount(places, list(counts.values())), dtype=np.float32))


def rarity(pages_with_word: Ints, pages: int) -> Floats:
    """The smoothed inverse document frequency."""
    return np.asarray(1 + np.log((1 + pages) / (1 + pages_with_word)), np.float32)


@dataclass(frozen=True)
class WordIndex:
    numbers: Ints  # of all words on the site, ascending
    pages_with_word: Ints
    pages: Rows  # for each word, the pages that it tells most about, and its weight there

    def telling(self, text: str, pages: int) -> Words:
        """The largest parts of the text's TF-IDF vector, on a site with this many pages."""
        numbers, weights = counted(text)
        rows, is_known = self._rows(numbers)
        pages_with_word = np.ones(len(numbers), np.int32)
        pages_with_word[is_known] += self.pages_with_word[rows]
        weights = weights * rarity(pages_with_word, pages + 1)
        kept = np.sort(np.argsort(-weights, kind="stable")[:WORDS_PER_PAGE])
        return Words(numbers[kept], weights[kept] / np.linalg.norm(weights))

    def cosines(self, words: Words, pages: int) -> Floats:
        """Between these words and each page."""
        cosines = np.zeros(pages, np.float32)
        rows, is_known = self._rows(words.numbers)
        for row, weight in zip(rows.tolist(), words.weights[is_known], strict=True):
            found, weights = self.pages.row(row)
            cosines[found] += weight * weights
        return cosines

    def _rows(self, numbers: Ints) -> tuple[Ints, Bools]:
        """The rows of those words that the site has, and which those are."""
        rows = self.numbers.searchsorted(numbers)
        is_known = rows < self.numbers.searchsorted(numbers, "right")
        return rows[is_known], is_known
