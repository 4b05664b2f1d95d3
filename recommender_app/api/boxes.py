"""The boxes that a public call asks for, and how its answer gives them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from django.conf import settings
from django.utils import translation

from recommender_app.api.public_shapes import TAG_OPTIONS
from recommender_app.conf import cached_per_settings
from recommender_app.serving.box import Box
from recommender_app.serving.choosing import Tips, shown_in
from recommender_app.serving.query import Choice
from recommender_app.serving.recommend import describe
from recommender_app.serving.rendering import render_stock
from recommender_app.tracking.impressions import Shown


class Asked(NamedTuple):
    boxes: Sequence[Box]
    unseen: Sequence[int]  # places in `boxes`
    is_list: bool
    wants_html: bool

    @classmethod
    def of(cls, given: dict[str, Any]) -> Self:
        """Takes valid input. An empty list of boxes only reports the view."""
        language = _supported(given["language"])
        listed = [given | own for own in given.get("boxes", [{}])]
        boxes = [
            Box.of(language=language, **{name: one[name] for name in TAG_OPTIONS.intersection(one)})
            for one in listed
        ]
        unseen = [place for place, one in enumerate(listed) if one.get("seen") is False]
        return cls(boxes, unseen, "boxes" in given, given["html"])

    def shown(self, tips: Tips) -> list[Shown]:
        return [shown_in(box, tips[place], place not in self.unseen) for place, box in enumerate(self.boxes)]

    def answer(self, tips: Tips | None) -> dict[str, Any]:
        """`heading` and `tips` are always there, and are those of the first box."""
        boxes = [self._described(box, tips[place] if tips else []) for place, box in enumerate(self.boxes)]
        if not self.is_list:
            return boxes[0]
        first = boxes[0] if boxes else {"heading": "", "tips": []}
        named = [{"name": box.name} | one for box, one in zip(self.boxes, boxes, strict=True)]
        return {"heading": first["heading"], "tips": first["tips"], "boxes": named}

    def _described(self, box: Box, tips: Sequence[Choice]) -> dict[str, Any]:
        return {
            "heading": _stock_heading(box.language) if box.heading is None else box.heading,
            "tips": [tip._asdict() for tip in describe(tips, box.language)],
        } | ({"html": render_stock(box, tips)} if self.wants_html else {})


@cached_per_settings(64)
def _supported(language: str) -> str:
    try:
        return translation.get_supported_language_variant(language.lower())
    except LookupError:
        return settings.LANGUAGE_CODE


@cached_per_settings(64)
def _stock_heading(language: str | None) -> str:
    with translation.override(language):
        return translation.gettext("Tip! See also")
