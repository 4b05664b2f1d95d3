"""Reads impressions from stored views. `tracking.impressions` writes them."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender_app.engine.arrays import Bools, Ints, starts_of

Table = NDArray[Any]
# What a rebuild reads of a view, and all of it.
STEP_ROW = np.dtype(
    [
        *[("session", "i8"), ("time", "i8"), ("page", "i4"), ("clicked", "?")],
        *[("shown", "O"), ("boxes", "O"), ("unseen", "i8"), ("clicks", "i8")],
    ]
)
VIEW_ROW = np.dtype(
    [*STEP_ROW.descr, ("arm", "i4"), ("imported", "?"), ("exploring", "i8"), ("set_aside", "?")]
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
STEPS_PER_KEY = 2**32


class Tips:
    """The tips that these views showed, in order. Each column is worked out when it is asked for."""

    def __init__(self, views: Table) -> None:
        self._views, self._showing = views, np.flatnonzero(views["shown"])
        shown = views["shown"][self._showing].tolist()
        self._counts = np.array([ids.count(",") + 1 for ids in shown], np.int64)
        self.views = np.repeat(self._showing, self._counts)  # the row of each tip's view
        self.pages = np.fromstring(",".join(shown), np.int64, sep=",")
        self.places = _places(self._counts)  # in its view, from 0

    def have_bit(self, column: str) -> Bools:
        return np.asarray(self._views[column][self.views] >> self.places & 1, bool)

    def boxes(self) -> tuple[list[str], Ints, Ints]:
        """The names of the boxes, and for each tip the number of its box and its position there."""
        stored = self._views["boxes"][self._showing].tolist()
        layouts = {text: number for number, text in enumerate(dict.fromkeys(stored))}
        # A site has few layouts, so each is read once.
        names: dict[str, int] = {}
        table = np.zeros((2, len(layouts), self._counts.max(initial=0)), np.int32)
        for text, number in layouts.items():
            start = 0
            for name, size in (json.loads(text) if text else {"": table.shape[2]}).items():
                table[0, number, start : start + size] = names.setdefault(name, len(names))
                table[1, number, start : start + size] = range(size)
                start += size
        of_tips = np.repeat(np.fromiter(map(layouts.get, stored), np.int64), self._counts)
        boxes, positions = table.reshape(2, -1).take(of_tips * table.shape[2] + self.places, axis=1)
        return list(names), boxes, positions


def _places(counts: Ints) -> Ints:
    starts = starts_of(counts)
    return np.arange(starts[-1]) - np.repeat(starts[:-1], counts)


def impressions_of(views: Table) -> Table:
    """Takes views whose clicks are matched."""
    tips = Tips(views)
    found = np.zeros(len(tips.pages), IMPRESSION)
    names, boxes, found["position"] = tips.boxes()
    found["view"], found["page"], found["box"] = tips.views, tips.pages, np.array(names, object)[boxes]
    found["seen"], found["exploring"] = ~tips.have_bit("unseen"), tips.have_bit("exploring")
    found["clicked"] = tips.have_bit("clicks")
    return found


def match_clicks(views: Table) -> None:
    """A click is known at the view that showed the tip, at the view that it led to, or at both.

    This fills in the other side, so that each click is one bit of `clicks` and its view is `clicked`.
    """
    has_click = views["clicked"] | (views["clicks"] != 0)
    rows = np.flatnonzero(np.isin(views["session"], views["session"][has_click]))
    rows = rows[np.lexsort((views["time"][rows], views["session"][rows]))]
    steps = views[rows]
    tips = Tips(steps)
    arrivals = _arrivals(steps, tips)
    views["clicked"][rows[arrivals]] = True
    sources = _sources(steps, tips, np.setdiff1d(np.flatnonzero(steps["clicked"]), arrivals))
    np.bitwise_or.at(views["clicks"], rows[tips.views[sources]], 1 << tips.places[sources])


def _arrivals(steps: Table, tips: Tips) -> Ints:
    """For each tip that is known to be clicked, the session's next view of its page."""
    clicked = np.flatnonzero(tips.have_bit("clicks"))
    pages, sources = tips.pages[clicked], tips.views[clicked]
    keys = np.sort(_keys(steps["page"], np.arange(len(steps))))
    found = keys.take(keys.searchsorted(_keys(pages, sources), "right"), mode="clip")
    arrivals = found % STEPS_PER_KEY
    is_later = (found // STEPS_PER_KEY == pages) & (arrivals > sources)
    return np.extract(is_later & (steps["session"][arrivals] == steps["session"][sources]), arrivals)


def _sources(steps: Table, tips: Tips, arrivals: Ints) -> Ints:
    """For each of these views, the session's last tip before it for its page."""
    if not len(tips.pages):
        return np.zeros(0, np.int64)
    pages, keys = steps["page"][arrivals], _keys(tips.pages, tips.views)
    order = keys.argsort()
    sources = order[keys[order].searchsorted(_keys(pages, arrivals)) - 1]
    distances = arrivals - tips.views[sources]
    is_earlier = (tips.pages[sources] == pages) & (distances > 0) & (distances <= FARTHEST_SOURCE)
    in_session = steps["session"][tips.views[sources]] == steps["session"][arrivals]
    return np.extract(is_earlier & in_session, sources)


def _keys(pages: Ints, steps: Ints) -> Ints:
    """Numbers that sort by page, and then by step."""
    return pages.astype(np.int64) * STEPS_PER_KEY + steps
