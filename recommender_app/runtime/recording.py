"""Views as they wait in the spool, and their way into the database."""

from collections.abc import Sequence
from typing import NamedTuple

from recommender_app.models import Page, Refusal, Status, View, ViewRow, database
from recommender_app.models.views import NO_PAGE
from recommender_app.runtime.allowances import Allowances, Verdict
from recommender_app.runtime.spool import Entry

KEYS_PER_QUERY = 500


class SpooledView(NamedTuple):
    row: ViewRow
    is_correction: bool = False  # overrules what an earlier message said was shown
    # The site and the hash of the address, if the worker could not tell whether that is a page.
    address: tuple[str, int] | None = None
    client: int = 1  # from `client_of`. It goes no further than this host


def store_views(entries: Sequence[Entry], allowances: Allowances | None = None) -> None:
    """Storing a view twice does no harm. Without the day's `allowances`, these views are judged alone."""
    spooled, allowances = [SpooledView(*entry) for entry in entries], allowances or Allowances()
    page_ids = _page_ids([view.address for view in spooled if view.address])
    allowances.prepare(view.client for view in spooled)
    views, corrections, set_aside = list[ViewRow](), list[ViewRow](), list[ViewRow]()
    for fields, is_correction, address, client in spooled:
        row = ViewRow(*fields)
        if address:
            row = row._replace(page_id=page_ids.get((address[0], address[1]), NO_PAGE))
        if row.page_id == NO_PAGE and not row.shown:
            continue
        verdict = allowances.judge(row, client)
        if verdict != Verdict.REFUSED:
            (corrections if is_correction else views).append(row)
        if verdict == Verdict.SET_ASIDE:
            set_aside.append(row)
    _store(views, corrections)
    if set_aside:
        View.put_aside(sorted(set_aside))
    for day in sorted(allowances.refused):
        Refusal.add(day, allowances.refused[day])
        del allowances.refused[day]


def _store(views: list[ViewRow], corrections: list[ViewRow]) -> None:
    # In one order everywhere, so that two hosts with the same views cannot deadlock.
    if views and View.insert(sorted(views)) < len(views):
        View.keep_earliest(sorted(views))  # a later message about the same view was stored first
    if corrections:
        corrections.sort()
        View.insert(corrections)
        View.correct(corrections)
        View.keep_earliest(corrections)


def _page_ids(addresses: Sequence[tuple[str, int]]) -> dict[tuple[str, int], int]:
    sites, keys = {site for site, _ in addresses}, list({key for _, key in addresses})
    pages = Page.objects.using(database()).filter(
        site__in=sites, status__in=[Status.PUBLIC, Status.DUPLICATE]
    )
    return {
        (page.site, page.key): page.alias_of_id or page.pk
        for start in range(0, len(keys), KEYS_PER_QUERY)
        for page in pages.filter(key__in=keys[start : start + KEYS_PER_QUERY]).only("site", "key", "alias_of")
    }
