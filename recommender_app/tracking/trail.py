"""The session's last steps, which the visitor carries in a signed cookie."""

from collections.abc import Sequence
from itertools import starmap
from operator import itemgetter
from struct import Struct
from typing import NamedTuple

from recommender_app.engine.model import LONGEST_TRAIL, SESSION_GAP
from recommender_app.signing import seal, unseal

COOKIE = "kijkook"
MOST_TIPS = 10
# With its signature, in base64 and with its attributes, the cookie then stays under 1 KB.
MOST_BYTES = 620
PURPOSE = "trail 1"  # a new layout needs a new purpose, so that old cookies start a new session
HEAD = Struct("<QB")  # the session, and how many numbers a step has

# A page id, the time in seconds, enough of the view's key to know a second report of it, and the page ids of
# the tips shown, padded with zeros. Plain tuples of one length unpack several times as fast as named ones.
Step = tuple[int, ...]
PAGE, TIME, TAG, SHOWN = range(4)
LAYOUTS = [Struct(f"<{numbers}I") for numbers in range(SHOWN + MOST_TIPS + 1)]


class Carried(NamedTuple):
    session: int
    steps: list[Step]


def step_of(page_id: int, time: int = 0, view_key: int = 0, shown: Sequence[int] = ()) -> Step:
    return (page_id, time, view_key & 0xFFFF_FFFF, *shown)


def column(steps: Sequence[Step], field: int) -> list[int]:
    return list(map(itemgetter(field), steps))


def pack(session: int, steps: list[Step]) -> str:
    """Leaves out the oldest steps where they do not fit."""
    widths = set(map(len, steps))
    width = max(widths)
    if len(widths) > 1:
        steps = [step + (0,) * (width - len(step)) for step in steps]
    room = min((MOST_BYTES - HEAD.size) // LAYOUTS[width].size, LONGEST_TRAIL)
    return seal(PURPOSE, HEAD.pack(session, width) + b"".join(starmap(LAYOUTS[width].pack, steps[-room:])))


def unpack(token: str, now: float) -> Carried | None:
    """None if the token is not ours, or its session has ended."""
    data = unseal(PURPOSE, token) if token else None
    if not data:
        return None
    session, width = HEAD.unpack_from(data)
    steps = list(LAYOUTS[width].iter_unpack(data[HEAD.size :]))
    return Carried(session, steps) if now - steps[-1][TIME] <= SESSION_GAP else None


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
