"""A box's options. They travel signed, so that a visitor cannot name a template or a strategy."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from django.core.signing import b64_decode, b64_encode

from recommender_app.conf import cached_per_settings
from recommender_app.engine.model import MOST_TIPS
from recommender_app.serving.query import Selection
from recommender_app.signing import signer, verified

DEFAULT_TEMPLATE = "recommender_app/box.html"
LAYOUTS = ("list", "cards")
LONGEST_NAME = 40
MOST_BOXES = 10  # on one page
PURPOSE = "box 2"


class Box(NamedTuple):
    size: int = 3
    heading: str | None = None
    template: str = DEFAULT_TEMPLATE
    language: str | None = None
    name: str = ""
    layout: str = LAYOUTS[0]
    anywhere: bool = False
    selection: Selection = Selection()

    @classmethod
    def of(
        cls,
        count: int | str = 3,
        heading: Any = None,
        template: str = DEFAULT_TEMPLATE,
        *,
        language: str | None = None,
        name: str | None = None,
        layout: str | None = None,
        anywhere: bool = False,
        strategy: str | None = None,
        only: str | Iterable[str] | None = None,
        section: str | None = None,
        max_age_days: int | str | None = None,
    ) -> Self:
        """From the options that every door takes. Raises ValueError for one that makes no sense."""
        if layout and layout not in LAYOUTS:
            raise ValueError(f"layout must be {' or '.join(map(repr, LAYOUTS))}, not {layout!r}.")
        if len(name := _plain(name or "")) > LONGEST_NAME or not name.isprintable():
            raise ValueError(f"A box's name is one line of at most {LONGEST_NAME} characters.")
        return cls(
            size=min(max(int(count), 0), MOST_TIPS),
            heading=None if heading is None else _plain(heading),
            template=_plain(template),
            language=language,
            name=name,
            layout=_plain(layout or LAYOUTS[0]),
            anywhere=bool(anywhere),
            selection=Selection.of(strategy, only, section, max_age_days),
        )


def _plain(text: Any) -> str:
    """Joining drops the "safe" mark of a literal, which the signed copy cannot carry."""
    return "".join([str(text), ""])


@cached_per_settings(256)
def box_token(box: Box) -> str:
    return signer(PURPOSE).sign(b64_encode(json.dumps(box).encode()).decode())


@cached_per_settings(256)
def box_from(token: str) -> Box | None:
    if not (value := verified(PURPOSE, token)):
        return None
    box = Box(*json.loads(b64_decode(value.encode())))
    selection = Selection(*box.selection)
    return box._replace(selection=selection._replace(only=tuple(selection.only)))
