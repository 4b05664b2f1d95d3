"""A box's HTML."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.template import Context, Engine, Template, TemplateDoesNotExist, TemplateSyntaxError
from django.template.loader import get_template
from django.utils import translation
from django.utils.safestring import SafeString

from recommender_app.conf import cached_per_settings
from recommender_app.engine.cards import Card
from recommender_app.serving.box import DEFAULT_TEMPLATE, Box
from recommender_app.serving.query import Choice
from recommender_app.serving.recommend import describe
from recommender_app.store.model_files import REMEMBERED

STOCK_FOLDER = Path(__file__).parents[1] / "templates" / "recommender_app"
ITEMS = "<items>"  # no heading holds this once it is escaped
BLANK = Choice(0, Card("", "\N{NO-BREAK SPACE}"), "")


def render(box: Box, tips: Sequence[Choice]) -> str:
    if not tips:
        return ""
    if settings.DEBUG or has_own_template(box):
        return _render(box, tips, lambda: SafeString(_items(box, tips)))
    return render_stock(box, tips)


def render_stock(box: Box, tips: Sequence[Choice]) -> str:
    """Whatever templates the project has: they may hold what is not for another site."""
    return _items(box, tips).join(_stock_frame(box)) if tips else ""


@cached_per_settings(256)
def has_own_template(box: Box) -> bool:
    """Such a template may do anything, and query the database too."""
    try:
        return box.template != DEFAULT_TEMPLATE or _own_template(box.template) is not None
    except TemplateSyntaxError:  # which shows as a fault when the box is rendered
        return True


@cached_per_settings(256)
def reserved_space(box: Box) -> str:
    """An invisible box without links, so that the real one fits in its place."""
    blank = render(box, [BLANK] * box.size).replace(' href=""', "")
    return f'<div class="recommender-reserved" aria-hidden="true" inert>{blank}</div>' if blank else ""


def _render(box: Box, tips: Sequence[Choice], items: Callable[[], str]) -> str:
    with translation.override(box.language):
        context = _context(box) | {"tips": describe(tips), "items": items}
        own = _own_template(box.template)
        return str(own.render(context)) if own else _stock_template("box.html").render(Context(context))


def _context(box: Box) -> dict[str, Any]:
    label = box.heading or translation.gettext("Tip! See also")  # a screen reader needs one
    heading = label if box.heading is None else box.heading
    return {"heading": heading, "label": label, "name": box.name, "layout": box.layout, "count": box.size}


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
def _stock_frame(box: Box) -> list[str]:
    """What comes before and after the items."""
    with translation.override(box.language):
        context = Context(_context(box) | {"items": SafeString(ITEMS)})
        return _stock_template("box.html").render(context).split(ITEMS)


def _items(box: Box, tips: Sequence[Choice]) -> str:
    return "".join([_item(box.layout, box.language, *tip.card[:-1]) for tip in tips])


@cached_per_settings(REMEMBERED)
def _item(layout: str, language: str | None, *card: Any) -> str:
    """Rendering a template is the dearest part of a box, and the same pages come back in many boxes."""
    with translation.override(language):
        return _stock_template(f"{layout}_item.html").render(Context({"tip": Card(*card)}))
