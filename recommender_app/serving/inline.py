"""Inline delivery: the tag writes a marker, which the middleware fills on the way out."""

import gzip
import re
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.middleware.gzip import GZipMiddleware
from django.utils.text import compress_string

from recommender_app.catalogue.addresses import has_own_query, hash63
from recommender_app.conf import conf
from recommender_app.models import ViewRow
from recommender_app.runtime.worker import worker
from recommender_app.serving import assets, slots
from recommender_app.serving.box import Box, box_from, box_token
from recommender_app.serving.choosing import impersonal
from recommender_app.serving.handing_in import handed_ids
from recommender_app.serving.query import Choice
from recommender_app.serving.rendering import has_own_template, render
from recommender_app.serving.requests import address_of, hides_referrer, referrer_of, site_of_request
from recommender_app.serving.visit import Outcome, Visit, Visitor, answer_visit, attribute, record
from recommender_app.tracking import trail as trails
from recommender_app.tracking.clients import client_of
from recommender_app.tracking.cookie import COOKIE, set_trail_cookie
from recommender_app.tracking.visitors import is_fetched_for_later, is_person, may_follow, opens_a_page

OPENING = b"<!--kijkook:"
TOKEN = re.compile(rb"([\w-]+:[\w-]+):-->")


class Marked(NamedTuple):
    """A page's own parts, with a box between each two. A marker that cannot be verified is dropped."""

    parts: list[bytes]
    boxes: list[Box]

    @property
    def runs_sites_code(self) -> bool:
        return callable(conf().CONSENT) or any(map(has_own_template, self.boxes))

    def links_to(self, path: str) -> bool:
        link = re.compile(rb"href=.?(https?://[\w.:-]+)?%s[\"'#?\s>]" % re.escape(path.encode()))
        return any(map(link.search, self.parts))


def marker(box: Box) -> str:
    return f"<!--kijkook:{box_token(box)}:-->"


def find_markers(response: HttpResponse) -> Marked | None:
    """None for a response that is no HTML that we can read."""
    encoding = response.get("Content-Encoding")
    if "html" not in response.get("Content-Type", "") or encoding not in (None, "gzip"):
        return None
    first, *rest = (gzip.decompress(response.content) if encoding else response.content).split(OPENING)
    parts, boxes = [first], []
    for piece in rest:
        token = TOKEN.match(piece)
        if token and (box := box_from(token[1].decode())):
            parts.append(piece[token.end() :])
            boxes.append(box)
        else:
            parts[-1] += OPENING + piece
    return Marked(parts, boxes)


def fill(request: HttpRequest, response: HttpResponse, marked: Marked) -> None:
    """Leaves a response without a marker untouched."""
    if not marked.boxes:
        return _record_click(request, response)
    is_for_later = is_fetched_for_later(request)
    if is_for_later:  # only a script can tell whether and when it is shown
        outcome, fillings = Outcome(), [slots.markup(request, box) for box in marked.boxes]
    else:
        outcome = _outcome(request, response, marked)
        tips = outcome.tips or [[] for _ in marked.boxes]
        fillings = [_html(request, box, own) for box, own in zip(marked.boxes, tips, strict=True)]
    pieces = [marked.parts[0]]
    for filling, part in zip(fillings, marked.parts[1:], strict=True):
        pieces += filling.encode(response.charset, "xmlcharrefreplace"), part
    _replace_content(response, b"".join(pieces))
    _make_private(response, may_be_kept=is_for_later)
    return set_trail_cookie(request, response, outcome.trail, "/")


def _visit(request: HttpRequest, response: HttpResponse, boxes: Sequence[Box]) -> Visit:
    return Visit(
        site=site_of_request(request),
        address=address_of(request) if response.status_code == 200 else None,
        key=secrets.randbits(63),
        boxes=boxes,
        referrer=referrer_of(request),
        by_link=None,
        hides_referrer=hides_referrer(request),
        handed=handed_ids(request),
    )


def _outcome(request: HttpRequest, response: HttpResponse, marked: Marked) -> Outcome:
    visit, snapshot = _visit(request, response, marked.boxes), worker().live.trusted()
    page_id = snapshot and snapshot.page_id(visit.address)
    if is_person(request) and opens_a_page(request):
        if not page_id or has_own_query(f"?{request.META.get('QUERY_STRING', '')}"):
            visit = visit._replace(links_to=marked.links_to)
        return answer_visit(Visitor.of(request), visit)
    tips = None
    if snapshot and visit.site is not None:
        tips = impersonal(snapshot, visit.site, page_id or 0, marked.boxes)
    if visit.handed and is_person(request):  # such as the answer to a posted questionnaire, which is no view
        return Outcome(tips, answer_visit(Visitor.of(request), visit._replace(address=None, boxes=())).trail)
    return Outcome(tips)


def _record_click(request: HttpRequest, response: HttpResponse) -> None:
    """A page without the tag is only a view when a tip led to it."""
    now, snapshot = time.time(), worker().live.latest()
    carried = trails.unpack(request.COOKIES.get(COOKIE, ""), now)
    if not (carried and snapshot and opens_a_page(request) and is_person(request)):
        return
    visit = _visit(request, response, ())
    page_id = snapshot.page_id(visit.address)
    if page_id and attribute(snapshot, visit, carried.steps, page_id) and may_follow(request):
        key = hash63(f"{carried.steps[-1].tag} {page_id}")  # the same after a reload
        arm, _ = snapshot.treatment(carried.session)
        record(
            ViewRow(carried.session, key, int(now * 1000), page_id, clicked=True, arm=arm), client_of(request)
        )


def _html(request: HttpRequest, box: Box, tips: Sequence[Choice]) -> str:
    """The slot is marked for the script, which a page that Turbo or htmx fetches brings along later."""
    html, shown = render(box, tips), slots.shown_token(box, tips)
    styles = assets.stylesheet(request) if html else ""
    return f'{styles}{slots.opening_of(box)} data-shown="{shown}" data-inline>{html}</div>'


def _replace_content(response: HttpResponse, content: bytes) -> None:
    if response.has_header("Content-Encoding"):
        content = compress_string(content, max_random_bytes=GZipMiddleware.max_random_bytes)
    response.content = content
    if response.has_header("Content-Length"):
        response["Content-Length"] = str(len(content))


def _make_private(response: HttpResponse, may_be_kept: bool) -> None:
    """The host's validators and lifetime describe the page with its marker, not with this box.

    Without `no-store`, the back button would bring back a box that offers what was just read.
    """
    may_be_kept = may_be_kept and "no-store" not in response.get("Cache-Control", "")
    response["Cache-Control"] = "private, no-cache" if may_be_kept else "private, no-store"
    for header in ("ETag", "Last-Modified", "Expires", "Age"):
        response.headers.pop(header)
