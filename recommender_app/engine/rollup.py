"""Sums up the views of a stretch of time. The sums of two stretches add up."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from recommender_app.engine.arrays import Ints
from recommender_app.engine.data.sessions import session_openers
from recommender_app.engine.impressions import Table, impressions_of

PAGE_ROW = np.dtype([(name, "<i4") for name in ("arm", "page", "views", "shown", "clicks")])
ArmSums = dict[str, list[float]]  # for each measure: how many values, their sum, and the sum of their squares
BoxSums = dict[str, int]  # how often a box was shown and seen, and how many of its tips were clicked


class Sums(NamedTuple):
    views: int
    sessions: int
    boxes: int
    clicks: int
    set_aside: int
    imported: int
    recorded_sessions: int
    sessions_with_box: int
    sessions_with_click: int
    by_box: dict[str, BoxSums]
    pages: Table  # of PAGE_ROW
    arms: dict[int, ArmSums]


def sum_up(views: Table, start: int, end: int) -> Sums:
    """Counts the views in the stretch, and the sessions that begin in it. `views` reaches past both ends."""
    views = views[np.lexsort((views["time"], views["session"]))]
    opens = session_openers(views["session"], views["time"])
    inside = (start <= views["time"]) & (views["time"] < end)
    own = views[inside]
    impressions = impressions_of(own)
    opener = np.flatnonzero(opens)[np.cumsum(opens) - 1]
    # A session that was under way when its experiment began clicks on boxes that are not its arm's.
    takes_part = inside[opener] & (views["arm"] != 0) & (views["arm"] == views["arm"][opener])
    takes_part &= ~views["set_aside"] & ~views["set_aside"][opener]
    is_late = inside[opener] & ~inside
    parts = [(opener[inside], impressions), (opener[is_late], impressions_of(views[is_late]))]
    clicking = _sessions_with("clicked", parts)
    seeing = np.union1d(_sessions_with("seen", parts), clicking)
    return Sums(
        views=len(own),
        sessions=int(np.count_nonzero(opens & inside)),
        boxes=int(np.count_nonzero(own["shown"])),
        clicks=int(np.count_nonzero(impressions["clicked"])),
        set_aside=int(np.count_nonzero(own["set_aside"])),
        imported=int(np.count_nonzero(own["imported"])),
        recorded_sessions=int(np.count_nonzero(opens & inside & ~views["imported"])),
        sessions_with_box=int(np.count_nonzero(inside[seeing])),
        sessions_with_click=int(np.count_nonzero(inside[clicking])),
        by_box=_by_box(impressions),
        pages=_by_page(own, impressions),
        arms=_by_arm(views[takes_part]),
    )


def _sessions_with(mark: str, parts: list[tuple[Ints, Table]]) -> Ints:
    """The first views of sessions with such an impression. A part has each view's first, and impressions."""
    return np.unique(np.concatenate([opener[found["view"][found[mark]]] for opener, found in parts]))


def _by_box(impressions: Table) -> dict[str, BoxSums]:
    sums = {}
    for name in set(impressions["box"]):
        own = impressions[impressions["box"] == name]
        first = own[own["position"] == 0]
        sums[name] = {
            "shown": len(first),
            "seen": int(first["seen"].sum()),
            "clicks": int(own["clicked"].sum()),
        }
    return sums


def _by_page(views: Table, impressions: Table) -> Table:
    arms = views["arm"].astype(np.int64) << 32
    tips = arms[impressions["view"]] + impressions["page"]
    found = {
        "views": (arms + views["page"])[views["page"] > 0],
        "shown": tips,
        "clicks": tips[impressions["clicked"]],
    }
    keys = np.unique(np.concatenate(list(found.values())))
    rows = np.zeros(len(keys), PAGE_ROW)
    rows["arm"], rows["page"] = np.divmod(keys, 2**32)
    for name, occurrences in found.items():
        rows[name] = np.bincount(keys.searchsorted(occurrences), minlength=len(keys))
    return rows


def _by_arm(views: Table) -> dict[int, ArmSums]:
    values: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    starts = np.flatnonzero(np.diff(views["session"], prepend=-1) | np.diff(views["arm"], prepend=0))
    rows = views[["time", "page", "clicked", "shown", "clicks", "arm"]].tolist()
    for first, end in pairwise([*starts.tolist(), len(rows)]):
        measures = values[rows[first][-1]]
        for name, value in _observations(rows[first:end]):
            measures[name].append(value)
    return {
        arm: {
            name: [len(found), sum(found), float(np.square(found, dtype=float).sum())]
            for name, found in measures.items()
        }
        for arm, measures in values.items()
    }


def _observations(session: list[tuple[Any, ...]]) -> Iterator[tuple[str, float]]:
    """What Table 4 of Hollink et al. is made of, and three measures that need no box."""
    times, pages, clicked, shown, clicked_tips, _ = zip(*session, strict=True)
    clicks = sum(bits.bit_count() for bits in clicked_tips)
    yield from [
        ("clicks", clicks),
        ("clicking", clicks > 0),
        ("going_on", len(set(pages)) > 1),
        ("length", len(pages)),
    ]
    if clicks:
        yield "clicking_length", len(pages)
    visited: set[int] = set()
    offered: set[int] = set()
    for step, page in enumerate(pages):
        is_last = step + 1 == len(pages)
        if step:
            yield "was_a_tip", page in offered
        if clicked[step]:
            yield "last", is_last
        if not is_last:
            seconds = (times[step + 1] - times[step]) / 1000
            yield "reading", seconds
            if clicks:
                yield "reading_tips" if clicked[step] else "reading_others", seconds
        visited.add(page)
        for tip in map(int, filter(None, shown[step].split(","))):
            yield "already_visited", tip in visited
            offered.add(tip)
