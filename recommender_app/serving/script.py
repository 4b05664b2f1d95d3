"""Script delivery: the page holds the impersonal box, and a script posts the view for the personal one."""

import json
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.templatetags.static import static
from django.urls import NoReverseMatch, get_script_prefix, reverse
from django.utils.html import format_html

from recommender_app.catalogue.addresses import Address, has_own_query, hash63, site_of, sites
from recommender_app.conf import cached_per_settings, conf
from recommender_app.engine.model import MOST_TIPS
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.runtime.worker import worker
from recommender_app.serving import visits
from recommender_app.serving.box import Box, box_from, box_token, reserved_space, stylesheet
from recommender_app.serving.handing_in import ids_in
from recommender_app.serving.visits import Outcome, Visit, Visitor
from recommender_app.signing import seal, unseal
from recommender_app.store.strategies import may_say_more_later
from recommender_app.tracking.cookie import set_cookie
from recommender_app.tracking.visitors import is_person

LARGEST_REPORT = 32 * 2**10
MOST_BOXES = 10
MOST_MARKUPS = 5000  # about a kilobyte each, in every worker
SHOWN = "shown 1"
SESSION = "session 1"


class Report(NamedTuple):
    """What the script posts."""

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
        outcome = visits.impersonal(snapshot, page_id, box.size)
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
    report = _read_report(request)
    if report is None:
        return _response(400, {"error": "The body is not a report of a view."})
    if worker().serve() and is_person(request):
        with worker().faults.contained("answering the script"):
            return _attend(request, report)
    return _response(200, {})


def _attend(request: HttpRequest, report: Report) -> HttpResponse:
    boxes = [box for box in map(box_from, report.boxes) if box]
    # A cached page may be older than the SECRET_KEY. Its view counts, and its box stays.
    can_swap = len(boxes) == len(report.boxes) and not report.kept
    visit = Visit(
        address=visits.address_of(request, report.url),
        referrer=visits.address_of(request, report.referrer),
        key=hash63(report.id),
        size=max((box.size for box in boxes), default=0) if can_swap else 0,
        by_link=report.link and not has_own_query(report.referrer),
        standing=partial(_shown_ids, report.shown),
        is_correction=report.kept,
        session=int(unseal(SESSION, report.session) or 0) if report.session else 0,
        handed=ids_in(report.handed, report.url) if report.handed else (),
    )
    outcome = visits.attend(Visitor.of(request), visit)
    body: dict[str, Any] = {}
    if outcome.snapshot and can_swap:
        html = [box.render(outcome.snapshot, outcome.picks) for box in boxes]
        body = {"boxes": html, "shown": _shown_token(outcome)}
        body["session"] = seal(SESSION, b"%d" % outcome.session)
    response = _response(200, body)
    set_cookie(request, response, outcome.trail, request.path if conf().DELIVERY == "script" else "/")
    return response


def is_same_origin(request: HttpRequest) -> bool:
    if fetched_from := request.META.get("HTTP_SEC_FETCH_SITE"):
        return bool(fetched_from == "same-origin")
    # Browsers send Sec-Fetch-Site only over HTTPS and to localhost.
    try:
        origin = request.META.get("HTTP_ORIGIN", "")
        return bool(origin) and (urlsplit(origin).netloc == request.get_host() or _is_lone_site(origin))
    except (ValueError, DisallowedHost):
        return False


def _is_lone_site(origin: str) -> bool:
    """A proxy may have replaced the Host header."""
    return bool(conf().SITES) and list(sites()) == [site_of(origin).name]


def _read_report(request: HttpRequest) -> Report | None:
    try:
        body = request.read(LARGEST_REPORT + 1)
        report = Report(**json.loads(body.decode()))
    except (TypeError, ValueError, RecursionError, UnreadablePostError):
        return None
    if (
        list(map(type, report)) != [str, str, str, bool, list, list, bool, str, str]
        or len(body) > LARGEST_REPORT
    ):
        return None
    tokens = report.boxes + report.shown
    if len(tokens) > 2 * MOST_BOXES or not all(isinstance(token, str) for token in tokens) or not report.id:
        return None
    return report


def _shown_token(outcome: Outcome) -> str:
    return (
        seal(SHOWN, ",".join(map(str, visits.page_ids(outcome.snapshot, outcome.picks))).encode())
        if outcome.picks
        else ""
    )


def _shown_ids(tokens: list[str]) -> list[int]:
    lists = filter(None, (unseal(SHOWN, token) for token in tokens))
    return list(dict.fromkeys(int(page_id) for ids in lists for page_id in ids.split(b",")))[:MOST_TIPS]


def _response(status: int, body: dict[str, Any], **headers: str) -> HttpResponse:
    content = json.dumps(body).encode()
    response = HttpResponse(content, "application/json", status, headers=headers)
    response.headers["Cache-Control"], response.headers["Content-Length"] = "no-store", len(content)
    return response
