"""Array types, and two containers that can live in a read-only memory map."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Rows:
    """A sparse matrix in compressed rows, with each row's columns in ascending order."""

    starts: Ints
    columns: Ints
    values: NDArray[Any]

    def row(self, index: int) -> tuple[Ints, NDArray[Any]]:
        start, end = self.starts.item(index), self.starts.item(index + 1)
        return self.columns[start:end], self.values[start:end]


@dataclass(frozen=True)
class Strings:
    starts: Ints
    utf8: Ints

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        encoded = [string.encode() for string in strings]
        return cls(starts_of([len(item) for item in encoded]), np.frombuffer(b"".join(encoded), np.uint8))

    def __getitem__(self, index: int) -> str:
        starts, utf8 = self._views
        return str(utf8[starts[index] : starts[index + 1]], "utf-8")

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        return self.starts.data, self.utf8.data  # twice as quick to index


def starts_of(lengths: Ints | Bools | list[int]) -> Ints:
    """Where each of these consecutive runs starts, followed by where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def best(scores: Floats, allowed: Bools, count: int) -> list[int]:
    """The allowed positions with the highest scores. The lower position wins a tie."""
    scores = np.where(allowed, scores, -np.inf)
    picked: list[int] = []
    for _ in range(min(count, int(np.count_nonzero(allowed)))):
        picked.append(int(scores.argmax()))
        scores[picked[-1]] = -np.inf
    return picked
