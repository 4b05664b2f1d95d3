"""The session's last steps, which the visitor carries in a signed cookie."""

from collections.abc import Sequence
from itertools import starmap
from operator import itemgetter
from struct import Struct
from typing import NamedTuple

from recommender_app.engine.model import LONGEST_TRAIL, MOST_TIPS, SESSION_GAP
from recommender_app.signing import seal, unseal

COOKIE = "kijkook"
# With its signature, in base64 and with its attributes, the cookie then stays under 1 KB.
MOST_BYTES = 620
PURPOSE = "trail 1"  # a new layout needs a new purpose, so that old cookies start a new session
# The session, when it was last seen, how many numbers a step has, and how many pages were handed in.
HEAD = Struct("<QIBB")
HANDED = Struct("<IB")  # a page id, and how many views ago
MOST_HANDED = 8
OLDEST_HANDED = 10

# A page id, the time in seconds, enough of the view's key to know a second report of it, and the page ids of
# the tips shown, padded with zeros. Plain tuples of one length unpack several times as fast as named ones.
Step = tuple[int, ...]
PAGE, TIME, TAG, SHOWN = range(4)
LAYOUTS = [Struct(f"<{numbers}I") for numbers in range(SHOWN + MOST_TIPS + 1)]


class Carried(NamedTuple):
    session: int
    steps: list[Step]
    handed: Sequence[tuple[int, int]] = ()


def step_of(page_id: int, time: int = 0, view_key: int = 0, shown: Sequence[int] = ()) -> Step:
    return (page_id, time, view_key & 0xFFFF_FFFF, *shown)


def column(steps: Sequence[Step], field: int) -> list[int]:
    return list(map(itemgetter(field), steps))


def pack(carried: Carried, now: float) -> str:
    """Leaves out the oldest steps where they do not fit."""
    session, steps, handed = carried
    widths = set(map(len, steps))
    width = max(widths, default=SHOWN)
    if len(widths) > 1:
        steps = [step + (0,) * (width - len(step)) for step in steps]
    head = HEAD.pack(session, int(now), width, len(handed)) + b"".join(starmap(HANDED.pack, handed))
    room = min((MOST_BYTES - len(head)) // LAYOUTS[width].size, LONGEST_TRAIL)
    return seal(PURPOSE, head + b"".join(starmap(LAYOUTS[width].pack, steps[-room:])))


def unpack(token: str, now: float) -> Carried | None:
    """None if the token is not ours, or its session has ended."""
    data = unseal(PURPOSE, token) if token else None
    if not data:
        return None
    session, seen, width, handed = HEAD.unpack_from(data)
    if now - seen > SESSION_GAP:
        return None
    start = HEAD.size + handed * HANDED.size
    steps = list(LAYOUTS[width].iter_unpack(data[start:]))
    return Carried(session, steps, list(HANDED.iter_unpack(data[HEAD.size : start])) if handed else ())


def with_handed(handed: Sequence[tuple[int, int]], page_ids: Sequence[int]) -> Sequence[tuple[int, int]]:
    older = [(page_id, age) for page_id, age in handed if page_id not in page_ids]
    return [*((page_id, 0) for page_id in page_ids), *older][:MOST_HANDED]


def one_view_later(handed: Sequence[tuple[int, int]]) -> Sequence[tuple[int, int]]:
    return [(page_id, age + 1) for page_id, age in handed if age < OLDEST_HANDED]


def around(steps: list[Step], step: Step) -> tuple[list[Step], list[Step]]:
    """The steps before and after this one. There are later ones only if it was reported before."""
    tags = column(steps, TAG)
    if step[TAG] not in tags:
        return steps, []
    place = tags.index(step[TAG])
    return steps[:place], steps[place + 1 :]


def led_here(steps: Sequence[Step], referrer_id: int | None, page_id: int) -> bool:
    """Whether the referrer showed this page as a tip that the visitor has not followed since."""
    for step in reversed(steps):
        if step[PAGE] == page_id:
            return False
        if step[PAGE] == referrer_id:
            return page_id in step[SHOWN:]
    return False
