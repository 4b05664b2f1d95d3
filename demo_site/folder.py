"""A site folder: someone else's pages, with the traffic that they had."""

import gzip
import json
import zlib
from collections import Counter
from pathlib import Path

from django.utils.html import linebreaks

from demo_site.pages import Page, Site, labels

PAGES_FILE = "pages.jsonl.gz"
TRAFFIC_FILE = "train.csv.gz"
STARTING_POINTS = 24


class FolderError(Exception):
    """The folder can't be served; the message says why."""


def load_folder(folder: Path) -> Site:
    missing = [name for name in (PAGES_FILE, TRAFFIC_FILE) if not (folder / name).is_file()]
    if missing:
        raise FolderError(f"{folder} is not a site folder: it has no {' and no '.join(missing)}.")
    pages = _read_pages(folder / PAGES_FILE)
    # Ours comes first, so that a folder's own home page replaces it.
    return Site([_home(folder.name, pages), *pages])


def _read_pages(file: Path) -> list[Page]:
    try:
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            pages = [_page(line, f"{file}, line {n}") for n, line in enumerate(lines, 1) if line.strip()]
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise FolderError(f"Can't read {file}: {error}") from error
    if not pages:
        raise FolderError(f"{file} holds no pages.")
    return pages


def _page(line: str, place: str) -> Page:
    try:
        fields = json.loads(line)
        url, title = fields["url"], fields["title"]
    except (ValueError, KeyError, TypeError) as error:
        raise FolderError(f"{place}: expected a JSON object with a url and a title.") from error
    if not str(url).startswith("/"):
        raise FolderError(f"{place}: the url must be a path that starts with a slash.")
    text = fields.get("text") or ""
    return Page(
        url=url,
        title=str(title),
        language=fields.get("language") or "en",
        text=text,
        html=linebreaks(text, autoescape=True) if text else "",
        links=tuple(dict.fromkeys(fields.get("links") or ())),
        section=fields.get("section") or "",
    )


def _home(name: str, pages: list[Page]) -> Page:
    [(language, _)] = Counter(page.language for page in pages).most_common(1)
    linked = Counter(url for page in pages for url in page.links)
    most_linked = sorted((page.url for page in pages), key=lambda url: -linked[url])
    return Page(
        url="/",
        title=name.capitalize(),
        language=language,
        summary=labels(language)["folder_summary"],
        links=tuple(most_linked[:STARTING_POINTS]),
    )
