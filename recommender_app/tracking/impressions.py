"""The tips of one view, and how a view's row holds them. `engine.impressions` reads them back."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

MOST_IMPRESSIONS = 60  # in one view: each has a bit in a 64-bit column


class Shown(NamedTuple):
    """One box's tips, as page ids."""

    box: str  # its name
    pages: Sequence[int]
    exploring: Collection[int] = ()
    is_seen: bool = True
    clicked: Collection[int] = ()


class Columns(NamedTuple):
    shown: str = ""
    boxes: str = ""
    unseen: int = 0
    exploring: int = 0
    clicks: int = 0


def merged(boxes: Sequence[Shown]) -> list[Shown]:
    """Boxes with one name are one box, which is seen or clicked wherever that happens."""
    by_name: dict[str, Shown] = {}
    for box in boxes:
        if (first := by_name.get(box.box)) and box.pages:
            by_name[box.box] = Shown(
                box.box,
                list(dict.fromkeys([*first.pages, *box.pages])),
                {*first.exploring, *box.exploring},
                first.is_seen or box.is_seen,
                {*first.clicked, *box.clicked},
            )
        elif box.pages:
            by_name[box.box] = box
    return list(by_name.values())


def as_columns(boxes: Sequence[Shown]) -> Columns:
    tips = [(box, page) for box in merged(boxes) for page in box.pages][:MOST_IMPRESSIONS]
    sizes: dict[str, int] = {}
    unseen = exploring = clicks = 0
    for place, (box, page) in enumerate(tips):
        sizes[box.box] = sizes.get(box.box, 0) + 1
        unseen |= (not box.is_seen) << place
        exploring |= (page in box.exploring) << place
        clicks |= (page in box.clicked) << place
    shown = ",".join([str(page) for _, page in tips])
    return Columns(
        shown, json.dumps(sizes, ensure_ascii=False) if any(sizes) else "", unseen, exploring, clicks
    )
