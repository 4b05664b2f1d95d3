"""A box's options, and its HTML."""

import json
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.core.signing import b64_decode, b64_encode
from django.template import Context, Engine, Template, TemplateDoesNotExist
from django.template.loader import get_template
from django.templatetags.static import static
from django.utils import translation
from django.utils.html import format_html
from django.utils.safestring import SafeString

from recommender_app.conf import cached_per_settings
from recommender_app.engine.strategies import Pick
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.serving.recommend import Tip, describe
from recommender_app.signing import signer, verified
from recommender_app.store.model_files import REMEMBERED

DEFAULT_TEMPLATE = "recommender_app/box.html"
STOCK_FOLDER = Path(__file__).parents[1] / "templates" / "recommender_app"
ITEMS = "<items>"  # no heading holds this once it is escaped
PURPOSE = "box"


class Box(NamedTuple):
    """What the tag asked for. It travels signed, so that a visitor cannot name a template."""

    size: int
    heading: str | None
    template: str
    language: str | None

    def render(self, snapshot: Snapshot | None, picks: Sequence[Pick]) -> str:
        picks = picks[: self.size]
        if not snapshot or not snapshot.loaded or not picks:
            return ""
        if frame := _stock_frame(self):
            items = [_stock_item(*snapshot.loaded.card(pick.page)[:2]) for pick in picks]
            return "".join([frame[0], *items, frame[1]])
        with translation.override(self.language):
            return self.render_tips(describe(snapshot, picks))

    def render_tips(self, tips: Sequence[Tip]) -> str:
        return self._render(
            tips, lambda: SafeString("".join(_stock_item(tip.url, tip.title) for tip in tips))
        )

    def _render(self, tips: Sequence[Tip], items: Callable[[], str]) -> str:
        heading = translation.gettext("Tip! See also") if self.heading is None else self.heading
        context = {"tips": tips, "heading": heading, "items": items}
        own = _own_template(self.template)
        return str(own.render(context)) if own else _stock_template("box.html").render(Context(context))


def _own_template(name: str) -> Any:
    """None for ours, which a project with only Jinja2 cannot load by name."""
    try:
        template: Any = get_template(name)
    except TemplateDoesNotExist:
        if name != DEFAULT_TEMPLATE:
            raise
        return None
    return None if Path(template.origin.name) == STOCK_FOLDER / "box.html" else template


@cache
def _stock_template(name: str) -> Template:
    return Engine().from_string((STOCK_FOLDER / name).read_text())


@cached_per_settings(256)
def _stock_frame(box: Box) -> list[str] | None:
    """What comes before and after the items. None for a site's own template, which may do anything."""
    if settings.DEBUG or _own_template(box.template):
        return None
    with translation.override(box.language):
        return box._render([], lambda: SafeString(ITEMS)).split(ITEMS)


@lru_cache(REMEMBERED)
def _stock_item(url: str, title: str) -> str:
    """Rendering a template is the dearest part of a box, and the same pages come back in many boxes."""
    return _stock_template("item.html").render(Context({"tip": Tip(url, title, "")}))


@cached_per_settings(256)
def reserved_space(box: Box) -> str:
    """An invisible box without links, so that the real one fits in its place."""
    with translation.override(box.language):
        blank = box.render_tips([Tip("", "\N{NO-BREAK SPACE}", "")] * box.size).replace(' href=""', "")
    return f'<div class="recommender-reserved" aria-hidden="true" inert>{blank}</div>' if box.size else ""


@cached_per_settings(256)
def box_token(box: Box) -> str:
    return signer(PURPOSE).sign(b64_encode(json.dumps(box).encode()).decode())


@cached_per_settings(256)
def box_from(token: str) -> Box | None:
    value = verified(PURPOSE, token)
    return Box(*json.loads(b64_decode(value.encode()))) if value else None


@cached_per_settings(8)
def stylesheet(script_prefix: str) -> str:
    """The address of a static file may depend on where the site is mounted."""
    return format_html('<link rel="stylesheet" href="{}">', static("recommender_app/tips.css"))
