"""A recorded view and its tips, signed, so that a client can later mark those tips and no others."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

from django.core.signing import b64_decode, b64_encode

from recommender_app.models import ViewRow
from recommender_app.signing import signer, verified
from recommender_app.tracking.impressions import Shown, as_columns

PURPOSE = "view 1"
# A page may stay open long after its session. A much older token could bring back a view that was pruned.
LIFETIME_SECONDS = 24 * 3600


class ShownView(NamedTuple):
    site: str
    row: ViewRow
    boxes: Sequence[Shown]

    @classmethod
    def of(cls, token: str, now: float) -> Self | None:
        """None if the token is not ours, or too old."""
        if not (value := verified(PURPOSE, token)):
            return None
        site, row, boxes = json.loads(b64_decode(value.encode()))
        view = cls(site, ViewRow(*row), [Shown(*box) for box in boxes])
        return view if now - view.row.time / 1000 < LIFETIME_SECONDS else None

    def token(self) -> str:
        return signer(PURPOSE).sign(b64_encode(json.dumps(self, separators=(",", ":")).encode()).decode())

    def marked(self, seen: Collection[str], clicked: set[int], now: float) -> ViewRow:
        """Takes names of boxes and ids of pages. A box in which a tip was clicked has been seen."""
        boxes = [
            box._replace(
                is_seen=box.is_seen or box.box in seen or not clicked.isdisjoint(box.pages), clicked=clicked
            )
            for box in self.boxes
        ]
        # The time puts a view's reports in order. The stored view keeps the earliest.
        return self.row._replace(time=int(now * 1000), **as_columns(boxes)._asdict())
