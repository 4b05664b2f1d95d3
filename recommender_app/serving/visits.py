"""One view of a page: what it shows, what is recorded, and what the visitor carries away."""

import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest
from django.utils.encoding import escape_uri_path

from recommender_app.catalogue.addresses import LONGEST_ADDRESS, Address, first_site, parse, site_at, sites
from recommender_app.conf import conf
from recommender_app.engine.model import LONGEST_TRAIL, NOWHERE
from recommender_app.engine.strategies import Pick, Trail
from recommender_app.models import ViewRow
from recommender_app.models.comparisons import NO_BOX
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.runtime.worker import worker
from recommender_app.serving.recommend import picks_for
from recommender_app.tracking import preview
from recommender_app.tracking import trail as trails
from recommender_app.tracking.trail import PAGE, SHOWN, TIME, Carried, column, step_of
from recommender_app.tracking.visitors import may_follow

_escaped = lru_cache(4096)(escape_uri_path)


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
        return cls(cookies.get(trails.COOKIE, ""), may_follow(request), cookies.get(preview.COOKIE, ""))


class Outcome(NamedTuple):
    snapshot: Snapshot | None = None  # None if no new box can be made
    picks: Sequence[Pick] = ()
    trail: str | None = None  # empty to delete it
    session: int = 0


def address_of(request: HttpRequest, path: str | None = None) -> Address | None:
    """The address of the request, or of another path on its site."""
    try:
        site = first_site() if len(sites()) == 1 else site_at(request.get_host())
    except DisallowedHost:
        return None
    if path is None:
        path = (
            request.get_full_path()
            if conf().PAGE_PARAMETERS
            else _escaped(request.path[: LONGEST_ADDRESS + 1])
        )
    return None if site is None else parse(path, site)


def impersonal(snapshot: Snapshot | None, page_id: int | None, size: int) -> Outcome:
    if not snapshot or not page_id:
        return Outcome(snapshot)
    return Outcome(snapshot, _picks(snapshot, Carried(0, [step_of(page_id)]), size, snapshot.treatment()[1]))


def attend(visitor: Visitor, visit: Visit) -> Outcome:
    """Answer a person's view, and record it if they allow that."""
    # However old, the last snapshot still knows page ids, so views are kept through an outage.
    known, trusted, now = worker().live.snapshot, worker().live.trusted(), time.time()
    # A new session takes its first view's key, so a first report that is sent twice is still one view.
    carried = (visitor.may_follow and trails.unpack(visitor.trail, now)) or Carried(visit.key, [])
    if visit.handed:
        carried = carried._replace(handed=trails.with_handed(carried.handed, visit.handed))
    page_id = known and known.page_id(visit.address)
    if not known or not page_id:
        worker().watch.unknown_address_seen()
        return Outcome(
            trusted, trail=trails.pack(carried, now) if visit.handed and visitor.may_follow else None
        )
    referrer_id = known.page_id(visit.referrer)
    if not visitor.may_follow:
        pages = [referrer_id, page_id] if referrer_id and referrer_id != page_id else [page_id]
        guessed = carried._replace(steps=list(map(step_of, pages)))
        _, strategy = known.treatment(None, visitor.preview_pass)
        guesses = _picks(trusted, guessed, visit.size, strategy, assume_shown=True)
        return Outcome(trusted, guesses, trail="" if visitor.trail else None)

    session, steps, handed = carried
    step = step_of(page_id, int(now), visit.key)
    earlier, later = trails.around(steps, step)
    is_new = len(earlier) == len(steps)
    if not is_new:
        step = step_of(page_id, steps[len(earlier)][TIME], visit.key)
    clicked = (
        trails.led_here(earlier, referrer_id, page_id)
        and (page_id not in column(earlier, PAGE) if visit.by_link is None else visit.by_link)
        and not _links(known, referrer_id, page_id)
    )
    if earlier and earlier[-1][PAGE] == page_id:
        earlier = earlier[:-1]

    picks, (arm, strategy) = None, known.treatment(visit.session or session, visitor.preview_pass)
    if trusted and visit.size and not visit.is_correction:
        with worker().faults.contained("choosing tips"):
            picks = _picks(trusted, Carried(session, [*earlier, step], handed), visit.size, strategy)
    shown = visit.standing() if picks is None else page_ids(trusted, picks)
    listed = ",".join(map(str, shown))
    view = ViewRow(visit.session or session, visit.key, int(now * 1000), page_id, listed, clicked, False, arm)
    worker().record(view, visit.is_correction)
    if handed and is_new:
        handed = trails.one_view_later(handed)
    trail = trails.pack(Carried(session, [*earlier, (*step, *shown), *later], handed), now)
    return Outcome(None if picks is None else trusted, picks or (), trail, session)


def page_ids(snapshot: Snapshot | None, picks: Sequence[Pick]) -> list[int]:
    loaded = snapshot and snapshot.loaded
    return [loaded.model.pages.ids.item(pick.page) for pick in picks] if loaded else []


def _links(snapshot: Snapshot, source_id: int | None, target_id: int) -> bool:
    if not snapshot.loaded or not source_id:
        return False
    pages = snapshot.loaded.model.pages
    source = pages.index_of(source_id)
    return source != NOWHERE and pages.index_of(target_id) in pages.links.row(source)[0]


def _picks(
    snapshot: Snapshot | None, carried: Carried, size: int, strategy: str, assume_shown: bool = False
) -> list[Pick]:
    if not snapshot or not snapshot.loaded or strategy == NO_BOX:
        return []
    indexes_of, steps = snapshot.loaded.model.pages.indexes_of, carried.steps[-LONGEST_TRAIL:]
    pages = indexes_of(column(steps, PAGE))
    if pages[-1] == NOWHERE:
        return []
    if NOWHERE in pages:
        steps = [step for step, page in zip(steps, pages, strict=True) if page != NOWHERE]
        pages = [page for page in pages if page != NOWHERE]

    def shown(step: int) -> list[int] | None:
        return None if assume_shown else [tip for tip in indexes_of(steps[step][SHOWN:]) if tip != NOWHERE]

    handed = [(page, age) for page_id, age in carried.handed if (page := indexes_of([page_id])[0]) != NOWHERE]
    return picks_for(snapshot, Trail(pages, column(steps, TIME), shown, handed), size, strategy)
