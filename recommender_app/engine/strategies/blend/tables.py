"""What `blend` stores in the model, and a request looks things up in."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender_app.engine.arrays import Floats, Ints
from recommender_app.engine.strategies.blend import features


@dataclass(frozen=True)
class Lists:
    """In each row a fixed number of pages, padded with the row's own page."""

    pages: Ints
    values: NDArray[Any]  # for each of those pages a number, or a row of evidence


@dataclass(frozen=True)
class Columns:
    """The names of the evidence's columns, such as "current.later". Those of one part are side by side."""

    names: NDArray[np.str_]

    @classmethod
    def defined(cls) -> "Columns":
        parts = features.names_by_part()
        return cls(np.array([f"{part}.{name}" for part, names in parts.items() for name in names]))

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names.tolist())}

    @cached_property
    def parts(self) -> dict[str, slice]:
        parts: dict[str, slice] = {}
        for name, number in self.numbers.items():
            part = name.partition(".")[0]
            parts[part] = slice(parts[part].start if part in parts else number, number + 1)
        return parts

    @cached_property
    def of_trail(self) -> list[tuple[int, str]]:
        """The number and the short name of each column that a request works out."""
        names = self.names[self.parts["trail"]].tolist()
        return [(self.numbers[name], name.removeprefix("trail.")) for name in names]

    @cached_property
    def reasons(self) -> list[features.Reason]:
        return [features.REASONS.get(name, features.NO_REASON) for name in self.numbers]

    @cached_property
    def reason_weights(self) -> Floats:
        return np.array([reason.weight for reason in self.reasons], np.float32)

    def vector(self, weights: Mapping[str, float]) -> Floats:
        vector = np.zeros(len(self.names), np.float32)
        vector[[self.numbers[name] for name in weights]] = list(weights.values())
        return vector


@dataclass(frozen=True)
class Tables:
    """The evidence that a rebuild works out beforehand."""

    columns: Columns
    ahead: Lists  # by page: its candidates, for when it is the current page
    around: Lists  # by page: the pages nearest to it, linked or not, for when it is earlier in the trail
    close: Lists  # the strongest of `around`, with their overall rate
    closest: Ints  # fewer still: the candidates that a page proposes when it is the previous one
    context_keys: Ints  # ascending; each stands for the current page and one earlier page
    contexts: Lists  # in the order of those keys
    pages: Floats  # a row of the PAGE features for each page
    vectors: Floats  # from text and links


def context_key(step: int, earlier: Any, current: Any, size: int) -> Any:
    """One number for a pair of pages, or for each of many. `step` is a place in EARLIER."""
    return (current * size + earlier) * len(features.EARLIER) + step
