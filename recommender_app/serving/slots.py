"""What a page holds under script delivery: each impersonal box in its slot, and the script."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from django.conf import settings
from django.http import HttpRequest

from recommender_app.conf import cached_per_settings
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.runtime.worker import worker
from recommender_app.serving import assets
from recommender_app.serving.box import Box, box_token
from recommender_app.serving.choosing import impersonal, shown_in
from recommender_app.serving.handing_in import handed_token
from recommender_app.serving.query import Choice
from recommender_app.serving.rendering import render, reserved_space
from recommender_app.serving.requests import address_of, site_of_request
from recommender_app.signing import signer, verified
from recommender_app.store.strategies import may_say_more_later
from recommender_app.tracking.impressions import Shown
from recommender_app.tracking.trail import join_ids, split_ids

MOST_CONTENTS = 5000  # one to three kilobytes each, in every worker
PURPOSE = "shown 2"
WRITTEN = "_kijkook_written"  # on the request: the name and page id of each tip so far


class Contents(NamedTuple):
    html: str = ""
    token: str = ""
    pages: Sequence[int] = ()


def markup(request: HttpRequest | None, box: Box) -> str:
    """It is the same for every visitor."""
    contents, handed = Contents(), handed_token(request) if request else ""
    with worker().faults.contained("making a box"):
        contents = _contents(request, box)
    more = f' data-handed="{handed}"' if handed else ""
    styles = assets.stylesheet(request) if box.size else ""
    slot = f'{opening_of(box)}{more} data-shown="{contents.token}">{contents.html}</div>'
    return styles + slot + assets.script(request)


@cached_per_settings(256)
def opening_of(box: Box) -> str:
    flags = ("" if box.size else " hidden") + (" data-anywhere" if box.anywhere else "")
    return f'<div class="recommender-slot"{flags} data-box="{box_token(box)}"'


def shown_token(box: Box, tips: Sequence[Choice]) -> str:
    """Lets the script tell us which tips stayed on the page."""
    if not tips:
        return ""
    shown = shown_in(box, tips)
    return _signed(f"{join_ids(shown.pages)}~{join_ids(list(shown.exploring))}~{quote(box.name)}")


def shown_from(token: str) -> Shown:
    pages, exploring, name = (verified(PURPOSE, token) or "~~").split("~", 2)
    return Shown(unquote(name), split_ids(pages), split_ids(exploring))


@cached_per_settings(MOST_CONTENTS)
def _signed(value: str) -> str:
    return signer(PURPOSE).sign(value)


def _contents(request: HttpRequest | None, box: Box) -> Contents:
    snapshot = worker().live.trusted()
    if not request or not snapshot:
        return Contents()
    address = address_of(request)
    page_id = snapshot.page_id(address) or 0
    site = address.site if address else site_of_request(request)
    if site is None or not (page_id or box.anywhere):
        return Contents()
    if snapshot.differs_by_visitor:
        return Contents(reserved_space(box))
    written: list[tuple[str, int]] = vars(request).setdefault(WRITTEN, [])
    taken = tuple(page for name, page in written if name != box.name)
    contents = _impersonal(snapshot, box, site, page_id, taken)
    written += [(box.name, page) for page in contents.pages]
    return contents


def _impersonal(snapshot: Snapshot, box: Box, site: str, page_id: int, taken: tuple[int, ...]) -> Contents:
    key = box, site, page_id, taken
    if made := snapshot.markups.get(key):
        return Contents(*made)
    [tips] = impersonal(snapshot, site, page_id, [box], taken)
    html = render(box, tips)
    if len(tips) < box.size and may_say_more_later(box.selection.strategy or snapshot.treatment()[1]):
        html += reserved_space(box)
    contents = Contents(html, shown_token(box, tips), [tip.page_id for tip in tips])
    if len(snapshot.markups) >= MOST_CONTENTS:
        snapshot.markups.clear()
    if not settings.DEBUG:  # where templates are edited while the server runs
        snapshot.markups[key] = contents
    return contents
