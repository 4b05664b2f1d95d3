"""The session's last steps, which the visitor carries as signed text."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from recommender_app.engine.model import LONGEST_TRAIL, SESSION_GAP
from recommender_app.models.views import NO_PAGE
from recommender_app.signing import signer, verified

PURPOSE = "trail 3"  # a new layout needs a new purpose, so that old cookies start a new session
LONGEST_TEXT = 820  # with its name, signature and attributes, the cookie then stays under 1 KB
MOST_HANDED = 8
OLDEST_HANDED = 10  # in views
MOST_FROM_OTHER_TABS = 10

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
    older: Sequence[int] = ()  # the pages of the steps that no longer fit, so that they stay out of boxes


def tag_of(view_key: int) -> str:
    return f"{view_key:x}"[-6:]


def join_ids(ids: Sequence[int]) -> str:
    return ".".join(map(str, ids))


def split_ids(text: str) -> list[int]:
    return list(map(int, text.split("."))) if text else []


def pack(carried: Carried, now: float) -> str:
    """Of steps that do not fit only the page is kept, in at most half of the room.

    The separators need no quoting in a cookie.
    """
    handed = join_ids([number for pair in carried.handed for number in pair])
    head = f"{carried.session}|{carried.began}|{int(now)}|{handed}"
    steps = [f"{page}~{time}~{tag}~{shown}" for page, time, tag, shown in carried.steps]
    older = list(carried.older)
    while len(text := "|".join([head, join_ids(older), *steps])) > LONGEST_TEXT or len(steps) > LONGEST_TRAIL:
        if older and (len(steps) <= 1 or len(join_ids(older)) > LONGEST_TEXT // 2):
            del older[0]
        else:
            page = carried.steps[-len(steps)].page
            older += [] if page in (NO_PAGE, *older) else [page]
            del steps[0]
    return signer(PURPOSE).sign(text)


def unpack(token: str, now: float) -> Carried | None:
    """None if the token is not ours, or its session has ended."""
    if not (text := verified(PURPOSE, token)):
        return None
    session, began, last_seen, handed, older, *packed = text.split("|")
    if now - int(last_seen) > SESSION_GAP:
        return None
    fields = (step.split("~") for step in packed)
    steps = [Step(int(page), int(time), tag, shown) for page, time, tag, shown in fields]
    numbers = split_ids(handed)
    pairs = list(zip(numbers[::2], numbers[1::2], strict=True))
    return Carried(int(session), steps, pairs, int(began), split_ids(older))


def with_handed(handed: Handed, page_ids: Sequence[int]) -> Handed:
    older = [(page_id, age) for page_id, age in handed if page_id not in page_ids]
    return [*((page_id, 0) for page_id in page_ids), *older][:MOST_HANDED]


def with_read(carried: Carried, page_ids: Collection[int]) -> Carried:
    known = {*carried.older, *(step.page for step in carried.steps)}
    return carried._replace(older=[*carried.older, *(page for page in page_ids if page not in known)])


def with_other_tabs(carried: Carried, page_id: int, shown: list[int]) -> list[int]:
    """A second tab looks like a reload, and so replaces the last step, whose tips can still be clicked."""
    if not carried.steps or carried.steps[-1].page != page_id:
        return shown
    earlier = [tip for tip in split_ids(carried.steps[-1].shown) if tip not in shown]
    return [*shown, *earlier[:MOST_FROM_OTHER_TABS]]


def leading_to(carried: Carried, view_key: int, page_id: int, now: float) -> tuple[list[Step], Step]:
    """The steps before a view, and its own. A view that was sent before keeps its place and time."""
    steps, tag = carried.steps, tag_of(view_key)
    place = _place_of(steps, tag)
    moment = steps[place].time if place < len(steps) else int(now) - carried.began
    return steps[:place], Step(page_id, moment, tag)


def with_step(earlier: Sequence[Step], step: Step) -> list[Step]:
    """A reload is a view, but no further step."""
    is_reload = earlier and earlier[-1].page == step.page
    return [*(earlier[:-1] if is_reload else earlier), step]


def including(carried: Carried, step: Step) -> Carried:
    steps, handed = carried.steps, carried.handed
    place = _place_of(steps, step.tag)
    if place == len(steps):
        handed = [(page_id, age + 1) for page_id, age in handed if age < OLDEST_HANDED]
    return carried._replace(steps=[*with_step(steps[:place], step), *steps[place + 1 :]], handed=handed)


def led_here(steps: Sequence[Step], source_id: int, page_id: int) -> bool:
    """Whether the source, in any tab, showed this page as a tip that the visitor has not followed since."""
    for step in reversed(steps):
        if step.page == page_id:
            return False
        if step.page == source_id and page_id in split_ids(step.shown):
            return True
    return False


def _place_of(steps: Sequence[Step], tag: str) -> int:
    tags = [step.tag for step in steps]
    return tags.index(tag) if tag in tags else len(steps)
