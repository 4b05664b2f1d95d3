"""What a page declares about itself in JSON-LD."""

import html
import json
import re
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from recommender_app.catalogue.reading.head import LONGEST_VALUE
from recommender_app.catalogue.reading.parsing import squeeze

# Other types, such as Organization and WebSite, describe the site and not the page.
ITEM = re.compile(r"Article|Posting|Product|Recipe|Event|Book|Course|Movie|HowTo|Review|Report|VideoObject")
PAGE = re.compile(r"Page\b")

Thing = dict[str, Any]


class LinkedData:
    def __init__(self, tree: LexborHTMLParser) -> None:
        scripts = tree.css('script[type="application/ld+json" i]')
        self._things = [thing for script in scripts for thing in _things(script.text())]
        self._by_id = {_id(thing): thing for thing in self._things if _id(thing)}
        self.items = self._of_type(ITEM)
        self._subjects = self.items[:1] + self._of_type(PAGE)[:1]

    def _of_type(self, pattern: re.Pattern[str]) -> list[Thing]:
        return [thing for thing in self._things if pattern.search(str(thing.get("@type")))]

    def all(self, *names: str) -> list[str]:
        values = (self._text(thing.get(name), "url") for thing in self._subjects for name in names)
        return [value for value in values if value]

    def images(self) -> list[tuple[str, str]]:
        """Each with its width, if that is given."""
        values = [thing.get(name) for thing in self._subjects for name in ("image", "thumbnailUrl")]
        images = [one for value in values for one in (value if isinstance(value, list) else [value])]
        return [(self._text(one, "url"), self._width(one)) for one in images]

    def _width(self, image: object) -> str:
        if not isinstance(image, dict):
            return ""
        width = image.get("width") or self._by_id.get(_id(image), {}).get("width")
        return str(width) if isinstance(width, int | str) else ""

    def breadcrumbs(self) -> list[tuple[str, str]]:
        """The name and address of each."""
        trails = self._of_type(re.compile("BreadcrumbList"))
        crumbs = _objects(trails[0].get("itemListElement")) if trails else []
        crumbs.sort(key=lambda crumb: str(crumb.get("position", "")).zfill(3))
        return [
            (self._text(crumb.get("name") or crumb.get("item"), "name"), self._text(crumb.get("item"), "@id"))
            for crumb in crumbs
        ]

    def _text(self, value: object, inner: str) -> str:
        """A value may be text, an object that holds it as `inner`, a reference to one, or a list of those."""
        if isinstance(value, list):
            value = value[0] if value else None
        if isinstance(value, dict):
            value = value.get(inner) or self._by_id.get(_id(value), {}).get(inner)
        if not isinstance(value, str):
            return ""
        # JSON can spell half a character, which cannot be stored.
        text = squeeze(value[:LONGEST_VALUE]).encode(errors="replace").decode()
        return text if text.startswith(("/", "http")) else html.unescape(text)


def _id(thing: Thing) -> str:
    return name if isinstance(name := thing.get("@id"), str) else ""


def _things(source: str) -> list[Thing]:
    try:
        outer = _objects(json.loads(source, strict=False))
    except (ValueError, RecursionError):
        return []
    things = outer + [inner for thing in outer for inner in _objects(thing.get("@graph"))]
    return things + [inner for thing in things for inner in _objects(thing.get("mainEntity"))]


def _objects(value: object) -> list[Thing]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]
