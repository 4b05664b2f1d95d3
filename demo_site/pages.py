"""The pages that the demo serves, held in memory."""

import datetime
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    language: str
    summary: str = ""
    text: str = ""  # plain, for the search
    html: str = ""  # the same text as escaped paragraphs
    links: tuple[str, ...] = ()  # listed under the text
    section: str = ""
    picture: str = ""  # a static file
    date: datetime.date | None = None
    cache_seconds: int = 0


class Site:
    def __init__(self, pages: Iterable[Page], menu: Iterable[str] = ()) -> None:
        # Keyed as Django hands a path to a view: decoded.
        self.pages = {unquote(page.url): page for page in pages}
        self.home = self.pages["/"]
        self.menu = self.find(menu)
        self.labels = labels(self.home.language)

    def find(self, urls: Iterable[str]) -> list[Page]:
        """The pages at these addresses, without those that the site lacks."""
        return [self.pages[path] for path in map(unquote, urls) if path in self.pages]


def read_content(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "content" / f"{name}.toml").read_text(encoding="utf-8"))


def labels(language: str) -> dict[str, str]:
    known: dict[str, dict[str, str]] = read_content("labels")
    return known.get(language.partition("-")[0], known["en"])
