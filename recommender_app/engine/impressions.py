"""Reads impressions from stored views. `tracking.impressions` writes them."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender_app.engine.arrays import Bools, Ints, starts_of

Table = NDArray[Any]
# What a rebuild reads of a view, and all of it.
STEP_ROW = np.dtype(
    [("session", "i8"), ("time", "i8"), ("page", "i4"), ("clicked", "?"), ("shown", "O"), ("clicks", "i8")]
)
VIEW_ROW = np.dtype(
    [
        *STEP_ROW.descr,
        ("arm", "i4"),
        ("imported", "?"),
        ("boxes", "O"),
        ("unseen", "i8"),
        ("exploring", "i8"),
        ("set_aside", "?"),
    ]
)
IMPRESSION = np.dtype(
    [
        ("view", "i8"),  # its row in the views
        ("page", "i4"),
        ("box", "O"),
        ("position", "i2"),  # in its box, from 0
        ("seen", "?"),
        ("exploring", "?"),
        ("clicked", "?"),
    ]
)
FARTHEST_SOURCE = 100  # in views before the one that a tip led to


def shown_ids(views: Table) -> Ints:
    return np.fromstring(",".join(filter(None, views["shown"])), np.int64, sep=",")


def impressions_of(views: Table) -> Table:
    """Takes views whose clicks are matched."""
    counts = np.array([shown.count(",") + 1 if shown else 0 for shown in views["shown"]], np.int64)
    found = np.zeros(counts.sum(), IMPRESSION)
    found["view"], found["page"] = np.repeat(np.arange(len(views)), counts), shown_ids(views)
    places = np.arange(len(found)) - starts_of(counts)[found["view"]]
    found["box"], found["position"] = "", places
    is_named = views["boxes"].astype(bool)
    if named := [tip for boxes in views["boxes"][is_named] for tip in _boxes_and_positions(boxes)]:
        found["box"][is_named[found["view"]]], found["position"][is_named[found["view"]]] = zip(
            *named, strict=True
        )

    def has_bit(column: str) -> Bools:
        return np.asarray(views[column][found["view"]] >> places & 1, bool)

    found["seen"], found["exploring"], found["clicked"] = (
        ~has_bit("unseen"),
        has_bit("exploring"),
        has_bit("clicks"),
    )
    return found


@lru_cache(1000)
def _boxes_and_positions(boxes: str) -> list[tuple[str, int]]:
    return [(name, position) for name, size in json.loads(boxes).items() for position in range(size)]


def match_clicks(views: Table) -> None:
    """A click is known at the view that showed the tip, at the view that it led to, or at both.

    This fills in the other side, so that each click is one bit of `clicks` and its view is `clicked`.
    """
    has_click = views["clicked"] | (views["clicks"] != 0)
    rows = np.flatnonzero(np.isin(views["session"], views["session"][has_click]))
    rows = rows[np.lexsort((views["time"][rows], views["session"][rows]))]
    for _, session in groupby(
        zip(views["session"][rows].tolist(), rows.tolist(), strict=True), itemgetter(0)
    ):
        _match_in_session(views, [row for _, row in session])


def _match_in_session(views: Table, rows: list[int]) -> None:
    awaited: set[int] = set()  # tips that were clicked, and whose view has not come yet
    steps = views[rows][["page", "clicked", "shown", "clicks"]].tolist()
    for step, (page, clicked, shown, clicks) in enumerate(steps):
        if page in awaited:
            awaited.remove(page)
            views["clicked"][rows[step]] = True
        elif clicked:
            for source in reversed(range(max(step - FARTHEST_SOURCE, 0), step)):
                if page in (tips := list(_ids(steps[source][2]))):
                    views["clicks"][rows[source]] |= 1 << tips.index(page)
                    break
        if clicks:
            awaited.update(tip for place, tip in enumerate(_ids(shown)) if clicks >> place & 1)


def _ids(shown: str) -> Iterator[int]:
    return map(int, filter(None, shown.split(",")))
