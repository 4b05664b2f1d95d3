"""One view of a page: who it is, what led to it, what it shows, and what is recorded and carried away."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.http import HttpRequest

from recommender_app.catalogue.addresses import Address
from recommender_app.engine.model import LONGEST_TRAIL, NOWHERE
from recommender_app.engine.strategies import Pick, Trail
from recommender_app.models import ViewRow
from recommender_app.models.comparisons import NO_BOX
from recommender_app.runtime.recording import SpooledView
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.runtime.worker import worker
from recommender_app.serving.recommend import picks_for
from recommender_app.tracking import cookie, preview
from recommender_app.tracking import trail as trails
from recommender_app.tracking.trail import Carried, Handed, Step
from recommender_app.tracking.visitors import may_follow


class Visit(NamedTuple):
    address: Address | None
    referrer: Address | None
    key: int
    size: int  # of the largest box on the page
    # False after a reload or the back button, which repeat the referrer, and from a page such as a search
    # result, whose links we do not know. None where a reload cannot be told.
    by_link: bool | None
    # The page ids of the tips that stay on the page, for when no new box will be shown.
    standing: Callable[[], Sequence[int]] = list
    is_correction: bool = False
    session: int = 0  # of the view that is corrected: another tab may have replaced the cookie since
    handed: Sequence[int] = ()  # page ids


class Visitor(NamedTuple):
    trail: str
    may_follow: bool
    preview_pass: str = ""

    @classmethod
    def of(cls, request: HttpRequest) -> "Visitor":
        cookies = request.COOKIES
        return cls(cookies.get(cookie.COOKIE, ""), may_follow(request), cookies.get(preview.COOKIE, ""))


class Outcome(NamedTuple):
    snapshot: Snapshot | None = None  # None if no new box can be made
    picks: Sequence[Pick] = ()
    shown: Sequence[int] = ()  # the page ids of the picks
    trail: str | None = None  # empty to delete it
    session: int = 0


def impersonal(snapshot: Snapshot | None, page_id: int | None, size: int) -> Outcome:
    if not snapshot or not page_id:
        return Outcome(snapshot)
    return choose(snapshot, [Step(page_id)], (), size, snapshot.treatment()[1])


def answer_visit(visitor: Visitor, visit: Visit) -> Outcome:
    """Answer a person's view, and record it if they allow that."""
    live, now = worker().live, time.time()
    trusted = live.trusted()
    known, carried = trusted or live.latest(), identify(visitor, visit, now)
    if not known or not (page_id := known.page_id(visit.address)):
        return _answer_elsewhere(visitor, visit, carried, trusted, now)
    if not visitor.may_follow:
        return _answer_without_consent(visitor, visit, carried.handed, trusted, page_id)

    earlier, step, later = _place(carried, visit.key, page_id, now)
    clicked = attribute(known, visit, earlier, page_id)
    if earlier and earlier[-1].page == page_id:  # a reload is a view, but no further step
        earlier = earlier[:-1]

    session, outcome = visit.session or carried.session, Outcome()
    arm, strategy = known.treatment(session, visitor.preview_pass)
    if trusted and visit.size and not visit.is_correction:
        with worker().faults.contained("choosing tips"):
            outcome = choose(trusted, [*earlier, step], carried.handed, visit.size, strategy)
    shown = outcome.shown if outcome.snapshot else visit.standing()
    record(visit, session, now, shown, page_id, clicked, arm)

    is_new = step.tag not in (one.tag for one in carried.steps)
    handed = trails.one_view_later(carried.handed) if is_new else carried.handed
    steps = [*earlier, Step(page_id, step.time, step.tag, trails.join_ids(shown)), *later]
    token = trails.pack(Carried(carried.session, steps, handed, carried.began), now)
    return Outcome(outcome.snapshot, outcome.picks, outcome.shown, token, carried.session)


def identify(visitor: Visitor, visit: Visit, now: float) -> Carried:
    """The visitor's session, with the pages that the site hands in now."""
    carried = trails.unpack(visitor.trail, now) if visitor.may_follow else None
    # A new session takes its first view's key, so a first view that is sent twice is still one view.
    carried = carried or Carried(visit.key, [], began=int(now))
    if visit.handed:
        return carried._replace(handed=trails.with_handed(carried.handed, visit.handed))
    return carried


def attribute(snapshot: Snapshot, visit: Visit, earlier: Sequence[Step], page_id: int) -> bool:
    """Whether a click on a tip led to this view."""
    if visit.by_link is False or not (referrer_id := snapshot.page_id(visit.referrer)):
        return False
    if visit.by_link is None and any(step.page == page_id for step in earlier):
        return False
    return trails.led_here(earlier, referrer_id, page_id) and not _links(snapshot, referrer_id, page_id)


def choose(
    snapshot: Snapshot,
    steps: Sequence[Step],
    handed: Handed,
    size: int,
    strategy: str,
    is_guess: bool = False,
) -> Outcome:
    """The tips for the last step. Of guessed steps, it is not known what they showed."""
    if not snapshot.loaded or strategy == NO_BOX:
        return Outcome(snapshot)
    pages, steps = snapshot.loaded.model.pages, steps[-LONGEST_TRAIL:]
    indexes = pages.indexes_of([step.page for step in steps])
    if indexes[-1] == NOWHERE:
        return Outcome(snapshot)
    if NOWHERE in indexes:
        steps = [step for step, index in zip(steps, indexes, strict=True) if index != NOWHERE]
        indexes = [index for index in indexes if index != NOWHERE]

    def shown_at(place: int) -> list[int] | None:
        tips = map(pages.index_of, trails.split_ids(steps[place].shown))
        return None if is_guess else [tip for tip in tips if tip != NOWHERE]

    handed = [(index, age) for page_id, age in handed if (index := pages.index_of(page_id)) != NOWHERE]
    trail = Trail(indexes, [step.time for step in steps], shown_at, handed)
    picks = picks_for(snapshot, trail, size, strategy)
    return Outcome(snapshot, picks, [pages.ids.item(pick.page) for pick in picks])


def record(
    visit: Visit,
    session: int,
    now: float,
    shown: Sequence[int],
    page_id: int = 0,
    clicked: bool = False,
    arm: int = 0,
) -> None:
    """Without a `page_id`, the view is only stored if its address proves to be a page."""
    row = ViewRow(
        session, visit.key, int(now * 1000), page_id, ",".join(map(str, shown)), clicked, False, arm
    )
    address = (visit.address.site, visit.address.key) if visit.address and not page_id else None
    worker().record(SpooledView(row, visit.is_correction, address))


def _place(carried: Carried, key: int, page_id: int, now: float) -> tuple[list[Step], Step, list[Step]]:
    """This view's step, between those before and after it. It has later ones only if it was sent before."""
    steps, tag = carried.steps, trails.tag_of(key)
    place = trails.place_of(steps, tag)
    moment = steps[place].time if place < len(steps) else int(now) - carried.began
    return steps[:place], Step(page_id, moment, tag), steps[place + 1 :]


def _answer_elsewhere(
    visitor: Visitor, visit: Visit, carried: Carried, trusted: Snapshot | None, now: float
) -> Outcome:
    """For an address that is no page, as far as this worker knows."""
    worker().rechecks.unknown_address_seen()
    if not visitor.may_follow:
        return Outcome(trusted)
    if visit.address and not trusted:  # in an outage it may know too little
        record(visit, visit.session or carried.session, now, visit.standing())
        return Outcome(trail=trails.pack(carried, now))
    return Outcome(trusted, trail=trails.pack(carried, now) if visit.handed else None)


def _answer_without_consent(
    visitor: Visitor, visit: Visit, handed: Handed, trusted: Snapshot | None, page_id: int
) -> Outcome:
    """The box comes from the page and its referrer, and a trail from earlier is deleted."""
    outcome = Outcome()
    if trusted:
        steps = map(Step, filter(None, dict.fromkeys([trusted.page_id(visit.referrer), page_id])))
        _, strategy = trusted.treatment(None, visitor.preview_pass)
        outcome = choose(trusted, list(steps), handed, visit.size, strategy, is_guess=True)
    return outcome._replace(trail="" if visitor.trail else None)


def _links(snapshot: Snapshot, source_id: int, target_id: int) -> bool:
    if not snapshot.loaded:
        return False
    pages = snapshot.loaded.model.pages
    source = pages.index_of(source_id)
    return source != NOWHERE and pages.index_of(target_id) in pages.links.row(source)[0]
