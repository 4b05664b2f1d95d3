"""The words of a text, and the index that finds pages by them. Web workers use it, so it has no SciPy."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple
from zlib import crc32

import numpy as np

from recommender_app.engine.arrays import Bools, Floats, Ints, Rows

INVISIBLE = re.compile("[\u00ad\u200c\u200d]")  # a soft hyphen and the joiners stand inside words
# Without spaces, words are runs of this many letters. Korean has spaces, but glues particles to its words.
WITHOUT_SPACES = {
    re.compile("[\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af]+"): 2,
    re.compile("[\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u1a20-\u1a7f\u1b00-\u1b4f\ua980-\ua9cf]+"): 3,
}
WORD_NUMBERS = 2**20  # words that share a number count as one, which bounds the index
WORDS_PER_PAGE = 100  # comparing every pair of pages by every word is quadratic


def words_of(text: str) -> list[str]:
    """The only place where text is cut up. After a change here, raise `storage.FORMAT`."""
    text = text.replace("_", " ")
    if not text.isascii():
        text = INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
        for script, length in WITHOUT_SPACES.items():
            text = script.sub(partial(_cut_up, length), text)
    return _word().findall(text.casefold())


def runs_in(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(max(len(text) - length, 0) + 1)]


def _cut_up(length: int, found: re.Match[str]) -> str:
    return f" {' '.join(runs_in(found[0], length))} "


@cache
def _word() -> re.Pattern[str]:
    """Many scripts write vowels as combining marks, which are no letters to `re`."""
    marks = "".join(filter(lambda one: unicodedata.category(one)[0] == "M", map(chr, range(0x300, 0x10000))))
    return re.compile(rf"[\w{marks}]{{2,}}")


class Words(NamedTuple):
    numbers: Ints  # ascending
    weights: Floats


def numbers_of(words: Collection[str]) -> Ints:
    hashes = np.fromiter(map(crc32, map(str.encode, words)), np.uint32, len(words))
    return np.asarray(hashes % WORD_NUMBERS, np.int32)


def damped(uses: Floats | Ints) -> Floats:
    """Each further use of a word adds less to its weight."""
    return np.asarray(1 + np.log(uses, dtype=np.float32))


def counted(text: str) -> Words:
    numbers, uses = np.unique(numbers_of(words_of(text)), return_counts=True)
    return Words(numbers, damped(uses))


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
