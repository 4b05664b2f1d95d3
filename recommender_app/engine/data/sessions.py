"""Stored views, put in order and cut into sessions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from recommender_app.engine.arrays import Bools, Ints, starts_of
from recommender_app.engine.model import LONGEST_TRAIL, NOWHERE, SESSION_GAP, Pages

# Pairs grow with the square of a session's length, so a longer one counts as several.
LONGEST_SESSION = 100
FARTHEST_LEAD = 12
NEAREST_WEIGHT = 16  # of the page that comes next; each further step takes a fifth off
NEARNESS = np.rint(NEAREST_WEIGHT * 0.8 ** np.arange(FARTHEST_LEAD)).astype(np.int32)
# A click may stand for a view that would have happened anyway, or the tip may have caused it. So that a tip
# cannot confirm itself, only this many count for each visitor who went the same way without a tip.
CLICKS_PER_FIND = 4


def session_openers(visitors: Ints, times: Ints) -> Bools:
    """Which views open a session. Takes views in order of visitor and time, in milliseconds."""
    opens = np.ones(len(times), bool)
    opens[1:] = (visitors[1:] != visitors[:-1]) | (np.diff(times) > SESSION_GAP * 1000)
    return opens


class Past(NamedTuple):
    """One session."""

    pages: list[int]
    times: list[int]  # in seconds
    clicked: list[bool]

    def wanted_after(self, length: int, pages: Pages) -> list[int]:
        """The pages opened later, unaided, that were neither seen by then nor linked from there."""
        known = {*self.pages[:length], *pages.links.row(self.pages[length - 1])[0].tolist()}
        rest = zip(self.pages[length:], self.clicked[length:], strict=True)
        return [page for page, by_tip in rest if page not in known and not by_tip]


class Moment(NamedTuple):
    trail: list[int]
    wanted: list[int]


def moments(sessions: Iterable[Past], pages: Pages) -> Iterator[Moment]:
    """The steps at which a tip could have helped."""
    for past in sessions:
        for length in range(1, len(past.pages)):
            if wanted := past.wanted_after(length, pages):
                yield Moment(past.pages[:length][-LONGEST_TRAIL:], wanted)


@dataclass(frozen=True)
class Sessions:
    starts: Ints
    pages: Ints
    times: Ints  # milliseconds
    clicked: Bools

    @classmethod
    def cut(cls, session_ids: Ints, times: Ints, pages: Ints, clicked: Bools) -> Self:
        """Takes views in any order. Merges reloads, and drops views of pages that are not in the model."""
        order = np.lexsort((pages, times, session_ids))
        order = order[pages[order] != NOWHERE]
        opens = session_openers(session_ids[order], times[order])
        moved = opens.copy()
        moved[1:] |= np.diff(pages[order]) != 0
        order, opens = order[moved], opens[moved]
        place = np.arange(len(order))
        place_in_session = place - np.maximum.accumulate(place * opens)
        starts = np.append(np.flatnonzero(place_in_session % LONGEST_SESSION == 0), len(order))
        return cls(starts, pages[order], times[order], clicked[order])

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[Past]:
        columns = self.pages.tolist(), (self.times // 1000).tolist(), self.clicked.tolist()
        for start, end in pairwise(self.starts.tolist()):
            yield Past(*(column[start:end] for column in columns))

    @property
    def start_times(self) -> Ints:
        return self.times[self.starts[:-1]]

    def take(self, numbers: Ints) -> Self:
        lengths = np.diff(self.starts)[numbers]
        starts = starts_of(lengths)
        views = np.arange(starts[-1]) + np.repeat(self.starts[numbers] - starts[:-1], lengths)
        return type(self)(starts, self.pages[views], self.times[views], self.clicked[views])

    @classmethod
    def newest_first(cls, parts: Sequence[Self]) -> Self:
        starts = starts_of(np.concatenate([np.diff(part.starts) for part in parts]))
        columns = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("pages", "times", "clicked")
        )
        joined = cls(starts, *columns)
        return joined.take(np.argsort(-joined.start_times, kind="stable"))

    def only(self, kept: Bools) -> Self:
        """These views, which must include each session's first."""
        starts = starts_of(kept)[self.starts]
        return type(self)(starts, self.pages[kept], self.times[kept], self.clicked[kept])

    def is_unaided(self) -> Bools:
        """The visitor's own path. A view that a tip led to is a side trip from it."""
        is_unaided = ~self.clicked
        is_unaided[self.starts[:-1]] = True
        return is_unaided

    def is_evidence(self, size: int) -> Bools:
        """The views that show that a page was wanted: the unaided ones, and clicks up to CLICKS_PER_FIND."""
        is_evidence = self.is_unaided()
        clicks, path = np.flatnonzero(~is_evidence), np.flatnonzero(is_evidence)
        if not len(clicks):
            return is_evidence
        pages = self.pages.astype(np.int64)
        sources, targets, _ = self.leads(size, is_evidence)
        finds = np.sort(pages[sources] * size + pages[targets])
        ways = pages[path[path.searchsorted(clicks) - 1]] * size + pages[clicks]
        order = ways.argsort(kind="stable")
        ways, clicks = ways[order], clicks[order]
        shares = CLICKS_PER_FIND * _occurrences(ways, finds) / _occurrences(ways, ways)
        # Evenly spaced, so that old and new sessions get the same share.
        ranks = np.arange(len(ways)) - ways.searchsorted(ways)
        is_evidence[clicks] = np.floor((ranks + 1) * shares + 0.5) > np.floor(ranks * shares + 0.5)
        return is_evidence

    def for_replay(self, size: int) -> Self:
        """Only the clicks that are no evidence stay marked, so that the others count as wanted."""
        return replace(self, clicked=~self.is_evidence(size))

    def leads(self, size: int, among: Bools) -> tuple[Ints, Ints, Ints]:
        """Pairs of an unaided view and a later first view of a page `among` these, and their nearness."""
        if not among.any():
            return np.zeros(0, np.int64), np.zeros(0, np.int64), NEARNESS[:0]
        numbers = np.repeat(np.arange(len(self)), np.diff(self.starts))
        is_first = np.zeros(len(numbers), bool)
        is_first[np.unique(numbers * size + self.pages, return_index=True)[1]] = True
        is_unaided, targets = self.is_unaided(), np.flatnonzero(is_first & among)
        path, before = np.flatnonzero(is_unaided), starts_of(is_unaided)
        steps = before[targets] - before[self.starts[numbers[targets]]]  # of the path, up to each target
        by_distance = [targets[steps > skipped] for skipped in range(FARTHEST_LEAD)]
        targets = np.concatenate(by_distance)
        skipped = np.repeat(np.arange(FARTHEST_LEAD), list(map(len, by_distance)))
        return path[before[targets] - skipped - 1], targets, NEARNESS[skipped]


def _occurrences(values: Ints, ascending: Ints) -> Ints:
    return ascending.searchsorted(values, "right") - ascending.searchsorted(values)
