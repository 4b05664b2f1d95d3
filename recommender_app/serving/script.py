"""Script delivery: the page holds the impersonal box, and a script posts the view for the personal one."""

import json
import re
from functools import partial
from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.templatetags.static import static
from django.urls import NoReverseMatch, get_script_prefix, reverse
from django.utils.html import format_html

from recommender_app.catalogue.addresses import Address, has_own_query, hash63
from recommender_app.conf import cached_per_settings, conf
from recommender_app.engine.model import MOST_TIPS
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.runtime.worker import worker
from recommender_app.serving.box import Box, box_from, box_token, reserved_space, stylesheet
from recommender_app.serving.handing_in import ids_in
from recommender_app.serving.requests import address_of, is_same_origin
from recommender_app.serving.visit import Outcome, Visit, Visitor, answer_visit, impersonal
from recommender_app.signing import signer, verified
from recommender_app.store.strategies import may_say_more_later
from recommender_app.tracking.cookie import set_trail_cookie
from recommender_app.tracking.trail import join_ids, split_ids
from recommender_app.tracking.visitors import is_person

LARGEST_MESSAGE = 32 * 2**10
MOST_BOXES = 10
MOST_MARKUPS = 5000  # about a kilobyte each, in every worker
SHOWN = "shown"  # what its signature is for
SESSION = re.compile("[0-9]{1,19}")  # too random to guess, so it needs no signature
FIELD_TYPES = [str, str, str, bool, list, list, bool, str, str]


class Message(NamedTuple):
    """What the script posts about a view."""

    id: str
    url: str
    referrer: str
    link: bool
    boxes: list[str]
    shown: list[str]
    kept: bool
    session: str = ""  # from the answer that a correction is about
    handed: str = ""


@cached_per_settings()
def endpoint_path() -> str | None:
    """The endpoint's path_info, or None if the project does not include our URLs."""
    try:
        return "/" + reverse("recommender_app:view").removeprefix(get_script_prefix())
    except NoReverseMatch:
        return None


def markup(box: Box, address: Address | None, handed: str = "") -> str:
    """What the tag writes. It is the same for every visitor."""
    opening, closing = _frame(box, get_script_prefix())
    if handed:
        opening += f' data-handed="{handed}"'
    with worker().faults.contained("making a box"):
        snapshot = worker().live.trusted()
        if snapshot and (page_id := snapshot.page_id(address)):
            return opening + _impersonal(snapshot, box, page_id) + closing
    return f'{opening} data-shown="">{closing}'


def _impersonal(snapshot: Snapshot, box: Box, page_id: int) -> str:
    if snapshot.differs_by_visitor:
        return f' data-shown="">{reserved_space(box)}'
    made = snapshot.markups.get((box, page_id))
    if made is None:
        outcome = impersonal(snapshot, page_id, box.size)
        made = f' data-shown="{_shown_token(outcome)}">{box.render(snapshot, outcome.picks)}'
        if len(outcome.picks) < box.size and may_say_more_later(snapshot.treatment()[1]):
            made += reserved_space(box)
        if len(snapshot.markups) >= MOST_MARKUPS:
            snapshot.markups.clear()
        if not settings.DEBUG:  # where templates are edited while the server runs
            snapshot.markups[box, page_id] = made
    return made


@cached_per_settings(256)
def _frame(box: Box, script_prefix: str) -> tuple[str, str]:
    opening = f'<div class="recommender-slot"{"" if box.size else " hidden"} data-box="{box_token(box)}"'
    closing = format_html(
        '</div><script src="{}" data-endpoint="{}" defer></script>',
        static("recommender_app/tips.js"),
        reverse("recommender_app:view"),
    )
    return (stylesheet(script_prefix) if box.size else "") + opening, closing


def answer(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _response(405, {"error": "Only POST is allowed."}, Allow="POST")
    if not is_same_origin(request):
        return _response(403, {"error": "Only this site's own pages may report a view."})
    message = _read_message(request)
    if message is None:
        return _response(400, {"error": "The body does not describe a view."})
    if worker().serve() and is_person(request):
        with worker().faults.contained("answering the script"):
            return _answer_person(request, message)
    return _response(200, {})


def _answer_person(request: HttpRequest, message: Message) -> HttpResponse:
    boxes = [box for box in map(box_from, message.boxes) if box]
    # A cached page may be older than every key in use. Its view counts, and its box stays.
    can_swap = len(boxes) == len(message.boxes) and not message.kept
    visit = Visit(
        address=address_of(request, message.url),
        referrer=address_of(request, message.referrer),
        key=hash63(message.id),
        size=max((box.size for box in boxes), default=0) if can_swap else 0,
        by_link=message.link and not has_own_query(message.referrer),
        standing=partial(_shown_ids, message.shown),
        is_correction=message.kept,
        session=int(message.session) % 2**63 if SESSION.fullmatch(message.session) else 0,
        handed=ids_in(message.handed, message.url) if message.handed else (),
    )
    outcome = answer_visit(Visitor.of(request), visit)
    response = _response(200, _new_boxes(outcome, boxes, message) if outcome.snapshot and can_swap else {})
    set_trail_cookie(request, response, outcome.trail, request.path if conf().DELIVERY == "script" else "/")
    return response


def _new_boxes(outcome: Outcome, boxes: list[Box], message: Message) -> dict[str, Any]:
    """Nothing where the page already shows these tips, as a landing page mostly does."""
    shown = _shown_token(outcome)
    if shown and message.shown == [shown] * len(boxes):
        return {}
    return {
        "boxes": [box.render(outcome.snapshot, outcome.picks) for box in boxes],
        "shown": shown,
        "session": str(outcome.session),
    }


def _read_message(request: HttpRequest) -> Message | None:
    try:
        body = request.read(LARGEST_MESSAGE + 1)
        message = Message(**json.loads(body.decode()))
    except (TypeError, ValueError, RecursionError, UnreadablePostError):
        return None
    if list(map(type, message)) != FIELD_TYPES or len(body) > LARGEST_MESSAGE or not message.id:
        return None
    tokens = message.boxes + message.shown
    return message if len(tokens) <= 2 * MOST_BOXES and all(isinstance(one, str) for one in tokens) else None


def _shown_token(outcome: Outcome) -> str:
    return signer(SHOWN).sign(join_ids(outcome.shown)) if outcome.shown else ""


def _shown_ids(tokens: list[str]) -> list[int]:
    ids = (page_id for token in tokens for page_id in split_ids(verified(SHOWN, token)))
    return list(dict.fromkeys(ids))[:MOST_TIPS]


def _response(status: int, body: dict[str, Any], **headers: str) -> HttpResponse:
    content = json.dumps(body).encode()
    response = HttpResponse(content, "application/json", status, headers=headers)
    response.headers["Cache-Control"], response.headers["Content-Length"] = "no-store", len(content)
    return response
