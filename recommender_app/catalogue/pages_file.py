"""Reads JSON Lines of pages, which are trusted to be public."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from recommender_app.catalogue import files
from recommender_app.catalogue.addresses import absolute, address_or_error, is_excluded, parse
from recommender_app.catalogue.store import Content, Finding
from recommender_app.models import Status
from recommender_app.progress import JobError

LONGEST_LINE = 5 * 2**20


def read(path: Path) -> Iterator[Finding]:
    for number, line in enumerate(files.lines(path, LONGEST_LINE), 1):
        if line.strip():
            try:
                yield finding(json.loads(line))
            except json.JSONDecodeError as error:
                raise JobError(f"{path}, line {number}: not one JSON object a line ({error.msg}).") from error
            except (ValueError, RecursionError) as error:
                raise JobError(f"{path}, line {number}: {str(error).removesuffix('.')}.") from error


def finding(page: Any) -> Finding:
    """Raises ValueError for what is not a page."""
    if not isinstance(page, dict):
        raise ValueError("expected one JSON object a line")
    url, title = _text(page, "url"), _text(page, "title")
    if not url or "title" not in page:
        raise ValueError('a page needs a "url" and a "title"')
    address = address_or_error(url)
    if is_excluded(address.path):
        return Finding(address, Status.EXCLUDED)
    hrefs = page.get("links") or []
    if not isinstance(hrefs, list) or not all(isinstance(href, str) for href in hrefs):
        raise ValueError('"links" must be a list of addresses')
    links = [parse(href if href.startswith("/") else absolute(url, href), address.site) for href in hrefs]
    content = Content(
        title=title,
        text=_text(page, "text"),
        language=_text(page, "language"),
        section=_text(page, "section"),
        links=[link for link in links if link],
    )
    return Finding(address, Status.PUBLIC, content)


def _text(page: dict[str, Any], name: str) -> str:
    value = page.get(name)
    if isinstance(value, list | dict | bool):
        raise ValueError(f'"{name}" must be text')
    return "" if value is None else str(value).strip()
