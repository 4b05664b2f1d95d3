"""The session's last steps, which the visitor carries as signed text."""

from collections.abc import Sequence
from typing import NamedTuple

from recommender_app.engine.model import LONGEST_TRAIL, SESSION_GAP
from recommender_app.signing import signer, verified

PURPOSE = "trail 2"  # a new layout needs a new purpose, so that old cookies start a new session
LONGEST_TEXT = 820  # with its name, signature and attributes, the cookie then stays under 1 KB
MOST_HANDED = 8
OLDEST_HANDED = 10  # in views

Handed = Sequence[tuple[int, int]]  # the id of a page that the site handed in, and how many views ago


class Step(NamedTuple):
    page: int  # its id
    time: int = 0  # in seconds since the session began
    tag: str = ""  # enough of the view's key to recognise it when it is sent again
    shown: str = ""  # the ids of the tips, as `join_ids` writes them; seldom read, so kept as text


class Carried(NamedTuple):
    session: int
    steps: list[Step]
    handed: Handed = ()
    began: int = 0  # in seconds since 1970


def tag_of(view_key: int) -> str:
    return f"{view_key:x}"[-6:]


def join_ids(ids: Sequence[int]) -> str:
    return ".".join(map(str, ids))


def split_ids(text: str) -> list[int]:
    return list(map(int, text.split("."))) if text else []


def pack(carried: Carried, now: float) -> str:
    """Leaves out the oldest steps where they do not fit. The separators need no quoting in a cookie."""
    handed = join_ids([number for pair in carried.handed for number in pair])
    head = f"{carried.session}|{carried.began}|{int(now)}|{handed}"
    steps = [f"{page}~{time}~{tag}~{shown}" for page, time, tag, shown in carried.steps[-LONGEST_TRAIL:]]
    while len(text := "|".join([head, *steps])) > LONGEST_TEXT:
        del steps[0]
    return signer(PURPOSE).sign(text)


def unpack(token: str, now: float) -> Carried | None:
    """None if the token is not ours, or its session has ended."""
    if not (text := verified(PURPOSE, token)):
        return None
    session, began, last_seen, handed, *packed = text.split("|")
    if now - int(last_seen) > SESSION_GAP:
        return None
    fields = (step.split("~") for step in packed)
    steps = [Step(int(page), int(time), tag, shown) for page, time, tag, shown in fields]
    numbers = split_ids(handed)
    return Carried(int(session), steps, list(zip(numbers[::2], numbers[1::2], strict=True)), int(began))


def with_handed(handed: Handed, page_ids: Sequence[int]) -> Handed:
    older = [(page_id, age) for page_id, age in handed if page_id not in page_ids]
    return [*((page_id, 0) for page_id in page_ids), *older][:MOST_HANDED]


def one_view_later(handed: Handed) -> Handed:
    return [(page_id, age + 1) for page_id, age in handed if age < OLDEST_HANDED]


def place_of(steps: Sequence[Step], tag: str) -> int:
    """Where the view with this tag stands: after the last step, unless it was sent before."""
    tags = [step.tag for step in steps]
    return tags.index(tag) if tag in tags else len(steps)


def led_here(steps: Sequence[Step], referrer_id: int | None, page_id: int) -> bool:
    """Whether the referrer showed this page as a tip that the visitor has not followed since."""
    for step in reversed(steps):
        if step.page == page_id:
            return False
        if step.page == referrer_id:
            return page_id in split_ids(step.shown)
    return False
