"""One view of a page: what it shows, what is recorded, and what the visitor carries away."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponseBase

from recommender_app.catalogue.addresses import Address, first_site, parse, site_at, sites
from recommender_app.engine.model import NOWHERE, SESSION_GAP
from recommender_app.engine.strategies import Pick, Step
from recommender_app.models import ViewRow
from recommender_app.serving.snapshot import Snapshot
from recommender_app.serving.tips import picks_for
from recommender_app.serving.worker import worker
from recommender_app.tracking import trail as trails
from recommender_app.tracking.trail import Trail, TrailStep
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
    standing: Sequence[int] = ()
    is_correction: bool = False
    session: int = 0  # of the view that is corrected: another tab may have replaced the cookie since


class Outcome(NamedTuple):
    snapshot: Snapshot | None = None  # None if no new box can be made
    picks: Sequence[Pick] = ()
    cookie: str | None = None  # empty to delete it
    session: int = 0


def address_of(request: HttpRequest, path: str | None = None) -> Address | None:
    """The address of the request, or of another path on its site."""
    try:
        site = first_site() if len(sites()) == 1 else site_at(request.get_host())
    except DisallowedHost:
        return None
    return None if site is None else parse(request.get_full_path() if path is None else path, site)


def impersonal(address: Address | None, size: int) -> Outcome:
    snapshot = worker().live.trusted()
    page_id = snapshot and snapshot.page_id(address)
    return _tips(snapshot, [TrailStep(page_id, 0, 0, ())], size) if page_id else Outcome(snapshot)


def attend(request: HttpRequest, visit: Visit) -> Outcome:
    """Answer a person's view, and record it if they allow that."""
    # However old, the last snapshot still knows page ids, so views are kept through an outage.
    known, trusted = worker().live.snapshot, worker().live.trusted()
    page_id = known and known.page_id(visit.address)
    if not known or not page_id:
        worker().watch.unknown_address_seen()
        return Outcome(trusted)
    referrer_id = known.page_id(visit.referrer)
    if not may_follow(request):
        pages = [referrer_id, page_id] if referrer_id and referrer_id != page_id else [page_id]
        outcome = _tips(trusted, [TrailStep(page, 0, 0, ()) for page in pages], visit.size, assume_shown=True)
        return outcome._replace(cookie="" if trails.COOKIE in request.COOKIES else None)

    now = time.time()
    # A new session takes its first view's key, so a first report that is sent twice is still one view.
    trail = trails.unpack(request.COOKIES.get(trails.COOKIE, ""), now) or Trail(visit.key, [])
    step = TrailStep(page_id, int(now), trails.tag_of(visit.key), visit.standing)
    earlier, later = _around(trail.steps, step)
    by_link = all(seen.page_id != page_id for seen in earlier) if visit.by_link is None else visit.by_link
    clicked = (
        by_link and trails.led_here(earlier, referrer_id, page_id) and not _links(known, referrer_id, page_id)
    )
    if earlier and earlier[-1].page_id == page_id:
        earlier = earlier[:-1]

    outcome = Outcome()
    if not visit.is_correction:
        with worker().faults.contained("choosing tips"):
            outcome = _tips(trusted, [*earlier, step], visit.size)
    if outcome.snapshot:
        step = step._replace(shown=page_ids(outcome))
    shown = ",".join(map(str, step.shown))
    worker().record(
        ViewRow(visit.session or trail.session, visit.key, int(now * 1000), page_id, shown, clicked),
        visit.is_correction,
    )
    return outcome._replace(
        cookie=trails.pack(Trail(trail.session, [*earlier, step, *later])), session=trail.session
    )


def page_ids(outcome: Outcome) -> list[int]:
    loaded = outcome.snapshot and outcome.snapshot.loaded
    return [loaded.model.pages.ids.item(pick.page) for pick in outcome.picks] if loaded else []


def set_cookie(request: HttpRequest, response: HttpResponseBase, outcome: Outcome, path: str) -> None:
    if outcome.cookie is not None:
        response.set_cookie(
            trails.COOKIE,
            outcome.cookie,
            max_age=SESSION_GAP if outcome.cookie else 0,
            path=path,
            secure=settings.SESSION_COOKIE_SECURE or request.is_secure(),
            httponly=True,
            samesite="Lax",
        )


def _around(steps: list[TrailStep], step: TrailStep) -> tuple[list[TrailStep], list[TrailStep]]:
    """The steps before and after this one. There are later ones only if it was reported before."""
    for place, other in enumerate(steps):
        if other.tag == step.tag:
            return steps[:place], steps[place + 1 :]
    return steps, []


def _links(snapshot: Snapshot, source_id: int | None, target_id: int) -> bool:
    if not snapshot.loaded or not source_id:
        return False
    pages = snapshot.loaded.model.pages
    source = pages.index_of(source_id)
    return source != NOWHERE and pages.index_of(target_id) in pages.links.row(source)[0]


def _tips(
    snapshot: Snapshot | None, trail: Sequence[TrailStep], size: int, assume_shown: bool = False
) -> Outcome:
    if not snapshot or not snapshot.loaded:
        return Outcome(snapshot)
    index_of = snapshot.loaded.model.pages.index_of
    if index_of(trail[-1].page_id) == NOWHERE:
        return Outcome(snapshot)
    steps = [
        Step(page, seconds, None if assume_shown else [tip for tip in map(index_of, shown) if tip != NOWHERE])
        for page_id, seconds, _, shown in trail
        if (page := index_of(page_id)) != NOWHERE
    ]
    return Outcome(snapshot, picks_for(snapshot, steps, size))
