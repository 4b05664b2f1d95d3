"""A box's options, and its HTML."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils import translation
from django.utils.html import format_html

from recommender_app.conf import cached_per_settings
from recommender_app.engine.strategies import Pick
from recommender_app.serving.snapshot import Snapshot
from recommender_app.serving.tips import describe
from recommender_app.signing import seal, unseal

DEFAULT_TEMPLATE = "recommender_app/box.html"
PURPOSE = "box 1"


class Box(NamedTuple):
    """What the tag asked for. It travels signed, so that a visitor cannot name a template."""

    size: int
    heading: str | None
    template: str
    language: str | None

    def render(self, snapshot: Snapshot | None, picks: Sequence[Pick]) -> str:
        if not snapshot or not picks[: self.size]:
            return ""
        with translation.override(self.language):
            tips = describe(snapshot, picks[: self.size])
            heading = translation.gettext("Tip! See also") if self.heading is None else self.heading
            return render_to_string(self.template, {"tips": tips, "heading": heading})


@cached_per_settings(256)
def box_token(box: Box) -> str:
    return seal(PURPOSE, json.dumps(box).encode())


@cached_per_settings(256)
def box_from(token: str) -> Box | None:
    payload = unseal(PURPOSE, token)
    return Box(*json.loads(payload)) if payload else None


def stylesheet() -> str:
    return format_html('<link rel="stylesheet" href="{}">', static("recommender_app/tips.css"))
