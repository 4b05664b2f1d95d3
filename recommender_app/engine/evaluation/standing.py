"""Where a row of an offline test stands among those of its box size."""

from enum import StrEnum
from typing import Any

FEWEST_HITS = 0.001  # as a hit rate; to be the best of rows below this means nothing


class Standing(StrEnum):
    BEST = "best"
    AS_GOOD = "as-good"
    BEHIND = "behind"
    NO_HITS = "no-hits"
    NO_BOXES = "no-boxes"


LEADING = (Standing.BEST, Standing.AS_GOOD)


def standing(row: dict[str, Any]) -> Standing:
    measures, behind = row["all"], row["behind_best"]
    if not measures["boxes"]["value"]:
        return Standing.NO_BOXES
    if measures["hit"]["value"] < FEWEST_HITS:
        return Standing.NO_HITS
    if behind["low"] > 0:
        return Standing.BEHIND
    return Standing.AS_GOOD if behind["value"] else Standing.BEST
