"""One view of a page: who it is, what led to it, what it shows, and what is recorded and carried away."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from django.http import HttpRequest

from recommender_app.catalogue.addresses import Address
from recommender_app.models import ViewRow
from recommender_app.models.comparisons import NO_BOX
from recommender_app.models.views import NO_PAGE
from recommender_app.runtime.recording import SpooledView
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.runtime.worker import worker
from recommender_app.serving.box import Box
from recommender_app.serving.choosing import Tips, choose, query_for, shown_in
from recommender_app.serving.query import links_to
from recommender_app.tracking import cookie, preview
from recommender_app.tracking import trail as trails
from recommender_app.tracking.clients import client_of
from recommender_app.tracking.impressions import Shown, as_columns
from recommender_app.tracking.trail import Carried, Step
from recommender_app.tracking.visitors import may_follow


class Visit(NamedTuple):
    site: str | None
    address: Address | None
    key: int
    boxes: Sequence[Box] = ()  # those to fill
    referrer: Address | None = None
    # False after a reload or the back button, which repeat the referrer, and from a page such as a search
    # result, whose links we do not know. None where a reload cannot be told.
    by_link: bool | None = False
    hides_referrer: bool = False  # it came from a page of the site, but the browser does not say which
    # For a page whose links the catalogue does not know: whether it links to this address by itself.
    links_to: Callable[[str], bool] | None = None
    unseen: Collection[int] = ()  # the places of boxes that are known not to be in view
    standing: Callable[[], Sequence[Shown]] = list  # what stays on the page, if no new box will be shown
    is_correction: bool = False
    session: int = 0  # of the view that is corrected: another tab may have replaced the cookie since
    handed: Sequence[int] = ()  # page ids
    read: Collection[int] = ()  # pages that the visitor opened, though they may not be in the trail


class Visitor(NamedTuple):
    trail: str
    may_follow: bool
    client: int
    preview_pass: str = ""

    @classmethod
    def of(cls, request: HttpRequest) -> "Visitor":
        trail, preview_pass = request.COOKIES.get(cookie.COOKIE, ""), request.COOKIES.get(preview.COOKIE, "")
        return cls(trail, may_follow(request), client_of(request), preview_pass)


class Outcome(NamedTuple):
    tips: Tips | None = None  # None if no new box can be made
    trail: str | None = None  # empty to delete it
    row: ViewRow | None = None  # if the view was recorded


def answer_visit(visitor: Visitor, visit: Visit) -> Outcome:
    """Answer a person's view, and record it if they allow that."""
    live, now = worker().live, time.time()
    trusted = live.trusted()
    known, carried = trusted or live.latest(), identify(visitor, visit, now)
    page_id = (known and known.page_id(visit.address)) or NO_PAGE
    if page_id == NO_PAGE:
        worker().rechecks.unknown_address_seen()
    if not visitor.may_follow:
        return _answer_without_consent(visitor, visit, carried, trusted, page_id)
    # In an outage, this worker may know too little to say that an address is no page.
    in_doubt = visit.address if page_id == NO_PAGE and not trusted else None
    if not (page_id or in_doubt or visit.is_correction or any(box.anywhere for box in visit.boxes)):
        nothing: Tips | None = [[] for _ in visit.boxes] if trusted and visit.boxes else None
        return Outcome(nothing, trails.pack(carried, now) if visit.handed else None)

    earlier, step = trails.leading_to(carried, visit.key, page_id, now)
    session, tips = visit.session or carried.session, None
    arm, strategy = known.treatment(session, visitor.preview_pass) if known else (0, NO_BOX)
    if trusted and visit.boxes:
        with worker().faults.contained("choosing tips"):
            query = query_for(visit.site, carried, trails.with_step(earlier, step))
            tips = choose(trusted, query, visit.boxes, strategy)
    shown = visit.standing() if tips is None else _shown(visit, tips)
    clicked = bool(known and page_id and attribute(known, visit, earlier, page_id))
    row = ViewRow(session, visit.key, int(now * 1000), page_id, clicked, False, arm, *as_columns(shown))
    record(row, visitor.client, visit.is_correction, in_doubt)
    return Outcome(tips, _carry(visit, carried, step, _followable(visit, tips, shown), now), row)


def identify(visitor: Visitor, visit: Visit, now: float) -> Carried:
    """The visitor's session, with the pages that the site hands in now."""
    carried = trails.unpack(visitor.trail, now) if visitor.may_follow else None
    # A new session takes its first view's key, so a first view that is sent twice is still one view.
    carried = carried or Carried(visit.key, [], began=int(now))
    if visit.read:
        carried = trails.with_read(carried, visit.read)
    if visit.handed:
        return carried._replace(handed=trails.with_handed(carried.handed, visit.handed))
    return carried


def attribute(snapshot: Snapshot, visit: Visit, earlier: Sequence[Step], page_id: int) -> bool:
    """Whether the trail and the referrer show that a tip led to this view."""
    if visit.by_link is False or not earlier:
        return False
    if visit.by_link is None and any(step.page == page_id for step in earlier):
        return False
    sources = [snapshot.page_id(visit.referrer) or NO_PAGE] if visit.referrer else []
    if visit.hides_referrer:
        sources.append(earlier[-1].page)
    return any(
        trails.led_here(earlier, source, page_id) and not links_to(snapshot, source, page_id)
        for source in sources
    )


def record(row: ViewRow, client: int, is_correction: bool = False, in_doubt: Address | None = None) -> None:
    """An address that is `in_doubt` is looked up when the view is stored."""
    worker().record(SpooledView(row, is_correction, in_doubt and (in_doubt.site, in_doubt.key), client))


def page_ids_at(addresses: Iterable[Address | None]) -> set[int]:
    snapshot = worker().live.latest()
    return {abs(found) for found in map(snapshot.find, addresses) if found} if snapshot else set()


def _shown(visit: Visit, tips: Tips) -> list[Shown]:
    return [shown_in(box, tips[place], place not in visit.unseen) for place, box in enumerate(visit.boxes)]


def _followable(visit: Visit, tips: Tips | None, shown: Sequence[Shown]) -> list[int]:
    """The tips whose click the next view can tell from its referrer."""
    if visit.links_to and tips:
        return [tip.page_id for box in tips for tip in box if not visit.links_to(tip.card.url)]
    return [page for box in shown for page in box.pages]


def _carry(visit: Visit, carried: Carried, step: Step, shown: list[int], now: float) -> str | None:
    """The new trail. None if a later message changes nothing: its answer might overtake the next page's."""
    is_known = step.page != NO_PAGE or visit.links_to
    if visit.by_link is None:  # no script reports a click in another tab that shows this page
        shown = trails.with_other_tabs(carried, step.page, shown)
    step = Step(
        step.page, step.time, step.tag, trails.join_ids(list(dict.fromkeys(shown))) if is_known else ""
    )
    if visit.is_correction and visit.session:
        is_in_trail = visit.session == carried.session and any(one.tag == step.tag for one in carried.steps)
        if not is_in_trail or step in carried.steps:
            return None
    return trails.pack(trails.including(carried, step), now)


def _answer_without_consent(
    visitor: Visitor, visit: Visit, carried: Carried, trusted: Snapshot | None, page_id: int
) -> Outcome:
    """The box comes from the page and its referrer, and a trail from earlier is deleted."""
    tips = None
    if trusted and visit.boxes:
        steps = trails.with_step([Step(trusted.page_id(visit.referrer) or NO_PAGE)], Step(page_id))
        _, strategy = trusted.treatment(None, visitor.preview_pass)
        tips = choose(trusted, query_for(visit.site, carried, steps, is_guess=True), visit.boxes, strategy)
    return Outcome(tips, "" if visitor.trail else None)
