"""The session's last steps, which the visitor carries in a signed cookie."""

from collections.abc import Sequence
from struct import Struct
from typing import NamedTuple

from recommender_app.engine.model import SESSION_GAP
from recommender_app.signing import seal, unseal

COOKIE = "kijkook"
MOST_STEPS = 20
MOST_TIPS = 10
# With its signature, in base64 and with its attributes, the cookie then stays under 1 KB.
MOST_BYTES = 620
PURPOSE = "trail 1"  # a new layout needs a new purpose, so that old cookies start a new session
SESSION = Struct("<Q")
STEPS = [Struct(f"<BIII{tips}I") for tips in range(MOST_TIPS + 1)]


class TrailStep(NamedTuple):
    page_id: int
    time: int  # seconds since 1970
    tag: int  # enough of the view's key to recognise a second report of it
    shown: Sequence[int]  # page ids


class Trail(NamedTuple):
    session: int
    steps: list[TrailStep]


def tag_of(view_key: int) -> int:
    return view_key & 0xFFFF_FFFF


def pack(trail: Trail) -> str:
    """Leaves out the oldest steps where they do not fit."""
    steps = [
        STEPS[len(shown)].pack(len(shown), page_id, time, tag, *shown)
        for page_id, time, tag, shown in trail.steps[-MOST_STEPS:]
    ]
    while sum(map(len, steps)) > MOST_BYTES - SESSION.size:
        del steps[0]
    return seal(PURPOSE, SESSION.pack(trail.session) + b"".join(steps))


def unpack(token: str, now: float) -> Trail | None:
    """None if the token is not ours, or its session has ended."""
    data = unseal(PURPOSE, token)
    if not data:
        return None
    steps, offset = [], SESSION.size
    while offset < len(data):
        layout = STEPS[data[offset]]
        values = layout.unpack_from(data, offset)
        steps.append(TrailStep(values[1], values[2], values[3], values[4:]))
        offset += layout.size
    if not steps or now - steps[-1].time > SESSION_GAP:
        return None
    return Trail(SESSION.unpack_from(data)[0], steps)


def led_here(steps: Sequence[TrailStep], referrer_id: int | None, page_id: int) -> bool:
    """Whether the referrer showed this page as a tip that the visitor has not followed since."""
    for step in reversed(steps):
        if step.page_id == page_id:
            return False
        if step.page_id == referrer_id:
            return page_id in step.shown
    return False
