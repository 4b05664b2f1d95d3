"""Writes what was found out about addresses to the catalogue."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from django.db.models import CharField

from recommender_app.catalogue.addresses import LONGEST_ADDRESS, Address, first_site, readable, sites
from recommender_app.engine.arrays import Ints
from recommender_app.models import Page, Pin, Push, Status, publish_change
from recommender_app.progress import Progress, silent

BATCH = 200
LONGEST_TEXT = 20_000
LONGEST_SHELL_TEXT = 50
MOST_EXTRA, LONGEST_EXTRA = 20, 300
SHOWN_TO_VISITORS = {
    "status",
    "alias_of_id",
    "title",
    "summary",
    "image",
    "date",
    "section",
    "extra",
    "unfit",
}
LINK_TYPE = "<i8"


@dataclass(frozen=True)
class Content:
    title: str = ""
    text: str = ""
    language: str = ""
    section: str = ""
    summary: str = ""
    image: str = ""
    date: datetime.date | None = None
    extra: Mapping[str, str] = field(default_factory=dict)
    unfit: str = ""  # one of Unfit
    links: Sequence[Address] = ()
    menu_links: Sequence[Address] = ()
    etag: str = ""
    last_modified: str = ""
    reading: bytes = b""  # lets the page be understood anew without a fetch


@dataclass(frozen=True)
class Finding:
    address: Address
    status: Status
    content: Content | None = None  # only for a public page
    target: Address | None = None  # the public page that an alias stands for
    for_good: bool = False  # whether the alias is permanent
    is_move: bool = False  # whether the target is this very page, at a new address


def link_keys(packed: bytes | memoryview) -> Ints:
    return np.frombuffer(packed, LINK_TYPE)


def save(
    site: str,
    findings: Sequence[Finding],
    *,
    since: int | None = None,
    imported: bool = False,
    progress: Progress = silent,
) -> int:
    """Store findings on one site, and return how many pages they changed.

    What was found out after version `since` is fresher than these findings, so it stands. Only a page
    that these findings show to be gone always goes.
    """
    changed = 0
    for start in range(0, len(findings), BATCH):
        changed += _save_batch(site, findings[start : start + BATCH], since, imported)
        progress("Storing pages", min(start + BATCH, len(findings)), len(findings))
    return changed


def save_trusted(findings: Sequence[Finding], progress: Progress = silent) -> int:
    """Store pages that the site itself says are public, on any of its sites."""
    adopt_unnamed_site()
    latest = {found.address: found for found in findings}.values()
    return sum(
        save(
            site, [found for found in latest if found.address.site == site], imported=True, progress=progress
        )
        for site in sites()
    )


def reserve(addresses: Iterable[Address]) -> None:
    """Give each address a row, which does not tell what the address is."""
    unseen = [Page(site=one.site, key=one.key, status=Status.UNSEEN) for one in addresses]
    Page.objects.bulk_create(unseen, ignore_conflicts=True)


def adopt_unnamed_site() -> None:
    """Give the pages that were imported before SITES was set to the first site."""
    if first_site() and Page.objects.filter(site="").exists():
        with publish_change() as state:
            if not Page.objects.filter(site=first_site()).exists():
                Page.objects.filter(site="").update(site=first_site(), version=state.version)


def _save_batch(site: str, findings: Sequence[Finding], since: int | None, imported: bool) -> int:
    keys = [address.key for found in findings for address in (found.address, found.target) if address]
    with publish_change() as state:
        stored = {page.key: page for page in Page.objects.filter(site=site, key__in=keys)}
        new, updated = [], 0
        for found in findings:
            page = stored.get(found.address.key)
            values = _values(found, stored) | ({"imported": True} if imported else {})
            if page is None:
                if found.content or values["alias_of_id"]:
                    new.append(Page(site=site, key=found.address.key, version=state.version, **values))
            elif not imported and _is_shell_of(page, found):
                continue
            elif since is None or page.version <= since or _beats_fresher_news(found, page):
                if found.target and _is_new_alias(page, values["alias_of_id"]):
                    _hand_on_rules(page, stored[found.target.key], found, state.version)
                updated += _update(page, values, state.version)
        Page.objects.bulk_create(new)
    return len(new) + updated


def _is_shell_of(page: Page, found: Finding) -> bool:
    """A single-page app answers every route with the same empty page. What it handed in says more."""
    is_empty = found.content is not None and len(_tidy(found.content.text)) <= LONGEST_SHELL_TEXT
    return is_empty and page.imported and page.status == found.status == Status.PUBLIC


def _beats_fresher_news(found: Finding, page: Page) -> bool:
    return page.status == Status.UNSEEN or (page.status == Status.PUBLIC and not found.content)


def _is_new_alias(page: Page, target_id: int | None) -> bool:
    return target_id is not None and (page.alias_for_now or target_id != page.alias_of_id)


def _hand_on_rules(page: Page, target: Page, found: Finding, version: int) -> None:
    """A page that moved keeps its rules. One that was deleted and sends readers elsewhere does not."""
    if page.withdrawn and (found.for_good or found.is_move) and target.path != sites()[target.site].root:
        Page.objects.filter(pk=target.pk).update(withdrawn=True)
    if found.for_good and found.is_move:
        if not Push.objects.filter(page=target).exists():
            Push.objects.filter(page=page).update(page=target)
        Pin.objects.filter(page=page).update(page=target)
        if page.own_title:
            Page.objects.filter(pk=target.pk, own_title="").update(own_title=page.own_title, version=version)


def _update(page: Page, values: dict[str, Any], version: int) -> bool:
    changes = {name: value for name, value in values.items() if getattr(page, name) != value}
    if changes.keys() & SHOWN_TO_VISITORS:
        changes["version"] = version
    if changes:
        Page.objects.filter(pk=page.pk).update(**changes)
    return bool(changes.keys() - {"etag", "last_modified", "reading"})


def _values(found: Finding, stored: dict[int, Page]) -> dict[str, Any]:
    content = found.content or Content()
    target = stored.get(found.target.key) if found.target else None
    values = {
        "status": found.status,
        "alias_of_id": target.pk if target else None,
        "alias_for_now": bool(target) and not found.for_good,
        "title": _fit("title", content.title),
        "text": _tidy(content.text)[:LONGEST_TEXT],
        "language": _fit("language", content.language.lower().replace("_", "-")),
        "section": _fit("section", content.section),
        "summary": _fit("summary", content.summary),
        "image": _picture(content.image),
        "date": content.date,
        "extra": {
            _tidy(name)[:LONGEST_EXTRA]: _tidy(value)[:LONGEST_EXTRA]
            for name, value in list(content.extra.items())[:MOST_EXTRA]
        },
        "unfit": content.unfit,
        "links": pack_links(content.links, found.address.site),
        "menu_links": pack_links(content.menu_links, found.address.site),
        "etag": _fit("etag", content.etag),
        "last_modified": _fit("last_modified", content.last_modified),
        "reading": content.reading,
    }
    if found.content:
        values["path"] = found.address.path
        values["title"] = values["title"] or _fit("title", readable(found.address.path))
    return values


def _tidy(text: str) -> str:
    # Databases refuse NUL and lone surrogates.
    return " ".join(text.replace("\0", " ").split()).encode(errors="replace").decode()


def _picture(url: str) -> str:
    """Only what is safe in a `src`."""
    url = _tidy(url)
    return url if url.lower().startswith(("/", "http://", "https://")) and len(url) <= LONGEST_ADDRESS else ""


def _fit(name: str, text: str) -> str:
    return _tidy(text)[: cast("CharField[str, str]", Page._meta.get_field(name)).max_length]


def pack_links(links: Iterable[Address], site: str) -> bytes:
    return np.array(sorted({link.key for link in links if link.site == site}), LINK_TYPE).tobytes()
