"""Script delivery: answers the script's message about a view with the visitor's own boxes."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, get_origin, get_type_hints

from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.urls import NoReverseMatch, get_script_prefix, reverse

from recommender_app.catalogue.addresses import has_own_query, hash63
from recommender_app.conf import cached_per_settings, conf
from recommender_app.engine.model import MOST_TIPS
from recommender_app.runtime.worker import worker
from recommender_app.serving.box import MOST_BOXES, Box, box_from
from recommender_app.serving.handing_in import ids_in
from recommender_app.serving.rendering import has_own_template, render
from recommender_app.serving.requests import address_of, is_same_origin, site_of_request
from recommender_app.serving.slots import shown_from, shown_token
from recommender_app.serving.visit import Outcome, Visit, Visitor, answer_visit, page_ids_at
from recommender_app.tracking.cookie import set_trail_cookie
from recommender_app.tracking.impressions import Shown
from recommender_app.tracking.visitors import is_person

LARGEST_MESSAGE = 32 * 2**10
SESSION = re.compile("[0-9]{1,19}")  # too random to guess, so it needs no signature


class Message(NamedTuple):
    """What the script posts: when the page opens, and again when a box is seen, clicked or kept."""

    id: str
    url: str
    referrer: str
    link: bool
    boxes: list[str]  # a token for each slot
    shown: list[str]
    kept: bool  # true in a later message, which says what the page really shows
    session: str = ""  # from the first answer
    handed: str = ""
    unseen: list[int] = []  # the slots that have not come into view
    clicked: list[str] = []  # the addresses of tips
    error: bool = False  # whether this is an error page, whatever its address
    read: list[str] = []  # the addresses of tips that were clicked before this view

    @property
    def is_valid(self) -> bool:
        if list(map(type, self)) != TYPES or not self.id:
            return False
        return (
            max(len(self.boxes), len(self.shown)) <= MOST_BOXES
            and max(len(self.clicked), len(self.read)) <= MOST_BOXES * MOST_TIPS
            and all(isinstance(text, str) for text in (*self.boxes, *self.shown, *self.clicked, *self.read))
        )


TYPES = [get_origin(hint) or hint for hint in get_type_hints(Message).values()]


@cached_per_settings()
def endpoint_path() -> str | None:
    """The endpoint's path_info, or None if the project does not include our URLs."""
    try:
        return "/" + reverse("recommender_app:view").removeprefix(get_script_prefix())
    except NoReverseMatch:
        return None


def answer(request: HttpRequest) -> HttpResponse:
    return answer_message(request, read_message(request))


def read_message(request: HttpRequest) -> Message | None:
    try:
        body = request.read(LARGEST_MESSAGE + 1)
        message = Message(**json.loads(body.decode()))
    except (TypeError, ValueError, RecursionError, UnreadablePostError):
        return None
    return message if len(body) <= LARGEST_MESSAGE and message.is_valid else None


def runs_sites_code(message: Message | None) -> bool:
    boxes = map(box_from, message.boxes if message else ())
    return callable(conf().CONSENT) or any(box and has_own_template(box) for box in boxes)


def answer_message(request: HttpRequest, message: Message | None) -> HttpResponse:
    if request.method != "POST":
        return _response(405, {"error": "Only POST is allowed."}, Allow="POST")
    if not is_same_origin(request):
        return _response(403, {"error": "Only this site's own pages may report a view."})
    if message is None:
        return _response(400, {"error": "The body does not describe a view."})
    if worker().serve() and is_person(request):
        with worker().faults.contained("answering the script"):
            return _answer_person(request, message)
    return _response(200, {})


def _answer_person(request: HttpRequest, message: Message) -> HttpResponse:
    boxes = [box for box in map(box_from, message.boxes) if box]
    # A cached page may be older than every key in use. Its view counts, and its boxes stay.
    can_swap = len(boxes) == len(message.boxes) and not message.kept
    visit = Visit(
        site=site_of_request(request),
        address=None if message.error else address_of(request, message.url),
        key=hash63(message.id),
        boxes=boxes if can_swap else (),
        referrer=address_of(request, message.referrer),
        # Inline delivery has seen the links of such a page, and kept only the other tips in the trail.
        by_link=message.link and (conf().DELIVERY == "inline" or not has_own_query(message.referrer)),
        unseen=message.unseen,
        standing=lambda: _standing(request, message),
        is_correction=message.kept,
        session=int(message.session) % 2**63 if SESSION.fullmatch(message.session) else 0,
        handed=ids_in(message.handed, message.url) if message.handed else (),
        read=page_ids_at(address_of(request, url) for url in message.read),
    )
    outcome = answer_visit(Visitor.of(request), visit)
    body = {"session": str(outcome.row.session)} if outcome.row else {}
    response = _response(200, body | _new_boxes(outcome, visit.boxes, message))
    set_trail_cookie(request, response, outcome.trail, request.path if conf().DELIVERY == "script" else "/")
    return response


def _standing(request: HttpRequest, message: Message) -> list[Shown]:
    clicked = page_ids_at(address_of(request, url) for url in message.clicked)
    return [
        shown._replace(is_seen=slot not in message.unseen, clicked=clicked)
        for slot, shown in enumerate(map(shown_from, message.shown))
    ]


def _new_boxes(outcome: Outcome, boxes: Sequence[Box], message: Message) -> dict[str, Any]:
    """Nothing where the page already shows these tips, as a landing page mostly does."""
    if outcome.tips is None:
        return {}
    shown = list(map(shown_token, boxes, outcome.tips))
    return {} if shown == message.shown else {"boxes": list(map(render, boxes, outcome.tips)), "shown": shown}


def _response(status: int, body: dict[str, Any], **headers: str) -> HttpResponse:
    content = json.dumps(body).encode()
    response = HttpResponse(content, "application/json", status, headers=headers)
    response.headers["Cache-Control"], response.headers["Content-Length"] = "no-store", len(content)
    return response
