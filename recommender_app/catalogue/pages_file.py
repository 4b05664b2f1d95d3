"""Reads JSON Lines of pages, which are trusted to be public."""

import json
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from typing import Any

from recommender_app.catalogue import files
from recommender_app.catalogue.addresses import absolute, address_or_error, is_excluded, parse
from recommender_app.catalogue.store import Content, Finding
from recommender_app.models import Status, Unfit
from recommender_app.words import words as _

LONGEST_LINE = 5 * 2**20


def read(path: Path) -> Iterator[Finding]:
    for number, line in enumerate(files.lines(path, LONGEST_LINE), 1):
        if line.strip():
            try:
                yield finding(json.loads(line))
            except json.JSONDecodeError as error:
                raise files.refusal(
                    path, number, _("not one JSON object a line (%(cause)s)", cause=error.msg)
                ) from error
            except (ValueError, RecursionError) as error:
                raise files.refusal(path, number, str(error).removesuffix(".")) from error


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
        summary=_text(page, "summary"),
        image=_image(page, url),
        date=_date(_text(page, "date")),
        extra=_extra(page),
        unfit="" if _may_be_tip(page.get("tip")) else Unfit.SITE_SAYS,
        links=[link for link in links if link],
    )
    return Finding(address, Status.PUBLIC, content)


def _image(page: dict[str, Any], url: str) -> str:
    image = _text(page, "image")
    return image if not image or image.startswith("/") else absolute(url, image)


def _date(text: str) -> date | None:
    try:
        return datetime.fromisoformat(text).date() if text else None
    except ValueError:
        raise ValueError(f'"date" must be written as 2026-03-14, not as {text[:40]!r}') from None


def _extra(page: dict[str, Any]) -> dict[str, str]:
    extra = page.get("extra") or {}
    if not isinstance(extra, dict):
        raise ValueError('"extra" must be an object, such as {"price": "9.95"}')
    return {name: _text(extra, name) for name in extra}


def _may_be_tip(value: Any) -> bool:
    word = "" if value is None else str(value).strip().lower()
    if word not in ("", "yes", "true", "no", "false"):
        raise ValueError('"tip" must be "yes" or "no"')
    return word not in ("no", "false")


def _text(page: dict[str, Any], name: str) -> str:
    value = page.get(name)
    if isinstance(value, list | dict | bool):
        raise ValueError(f'"{name}" must be text')
    return "" if value is None else str(value).strip()
