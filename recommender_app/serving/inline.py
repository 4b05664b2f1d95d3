"""Inline delivery: the tag writes a marker, which the middleware fills on the way out."""

import gzip
import re
import secrets

from django.http import HttpRequest, HttpResponse
from django.middleware.gzip import GZipMiddleware
from django.urls import get_script_prefix
from django.utils.text import compress_string

from recommender_app.catalogue.addresses import Address, has_own_query
from recommender_app.runtime.worker import worker
from recommender_app.serving import script
from recommender_app.serving.box import Box, box_from, box_token, stylesheet
from recommender_app.serving.handing_in import handed_ids
from recommender_app.serving.requests import address_of, referrer_of
from recommender_app.serving.visit import Outcome, Visit, Visitor, answer_visit, impersonal
from recommender_app.tracking.cookie import set_trail_cookie
from recommender_app.tracking.visitors import is_person, is_prefetch, opens_a_page

OPENING = b"<!--kijkook:"
TOKEN = re.compile(rb"([\w-]+:[\w-]+):-->")


def marker(box: Box) -> str:
    return f"<!--kijkook:{box_token(box)}:-->"


def fill(request: HttpRequest, response: HttpResponse) -> None:
    """Leaves a response without a marker untouched."""
    encoding = response.get("Content-Encoding")
    if "html" not in response.get("Content-Type", "") or encoding not in (None, "gzip"):
        return
    content = gzip.decompress(response.content) if encoding else response.content
    parts = _split(content)
    if len(parts) == 1:
        return
    boxes = [box_from(token.decode()) for token in parts[1::2]]
    address = address_of(request) if response.status_code == 200 else None
    if is_prefetch(request):
        # Only a script can tell when a prefetched page is shown.
        outcome, fillings = Outcome(), [script.markup(box, address) if box else "" for box in boxes]
    else:
        outcome = _outcome(request, address, max((box.size for box in boxes if box), default=0))
        fillings = [_html(box, outcome) for box in boxes]
    parts[1::2] = [filling.encode(response.charset, "xmlcharrefreplace") for filling in fillings]
    content = b"".join(parts)
    if encoding:
        content = compress_string(content, max_random_bytes=GZipMiddleware.max_random_bytes)
    _make_private(response)
    response.content = content
    if response.has_header("Content-Length"):
        response["Content-Length"] = str(len(content))
    set_trail_cookie(request, response, outcome.trail, "/")


def _split(content: bytes) -> list[bytes]:
    """The page's own parts, with the token of a marker between each two."""
    first, *rest = content.split(OPENING)  # many times as fast as a pattern
    parts = [first]
    for piece in rest:
        if token := TOKEN.match(piece):
            parts += token[1], piece[token.end() :]
        else:
            parts[-1] += OPENING + piece
    return parts


def _outcome(request: HttpRequest, address: Address | None, size: int) -> Outcome:
    handed, snapshot = handed_ids(request), worker().live.trusted()
    if address and is_person(request) and opens_a_page(request):
        by_link = False if has_own_query(request.META.get("HTTP_REFERER", "")) else None
        visit = Visit(address, referrer_of(request), secrets.randbits(63), size, by_link, handed=handed)
        return answer_visit(Visitor.of(request), visit)
    outcome = impersonal(snapshot, snapshot.page_id(address) if snapshot else None, size)
    if handed and is_person(request):  # such as the answer to a posted questionnaire, which is no view
        visit = Visit(None, None, secrets.randbits(63), 0, False, handed=handed)
        return outcome._replace(trail=answer_visit(Visitor.of(request), visit).trail)
    return outcome


def _html(box: Box | None, outcome: Outcome) -> str:
    html = box.render(outcome.snapshot, outcome.picks) if box else ""
    return f'{stylesheet(get_script_prefix())}<div class="recommender-slot">{html}</div>' if html else ""


def _make_private(response: HttpResponse) -> None:
    """The host's validators and lifetime describe the page with its marker, not with this box."""
    no_store = "no-store" in response.get("Cache-Control", "")
    response["Cache-Control"] = "private, no-store" if no_store else "private, no-cache"
    for header in ("ETag", "Last-Modified", "Expires", "Age"):
        response.headers.pop(header)
