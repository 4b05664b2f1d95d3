"""Views as they wait in the spool, and their way into the database."""

from collections.abc import Sequence
from typing import NamedTuple

from recommender_app.models import Page, Status, View, ViewRow, database
from recommender_app.models.views import NO_PAGE
from recommender_app.runtime.spool import Entry

KEYS_PER_QUERY = 500


class SpooledView(NamedTuple):
    row: ViewRow
    is_correction: bool = False  # overrules what an earlier message said was shown
    # The site and the hash of the address, if the worker could not tell whether that is a page.
    address: tuple[str, int] | None = None


def store_views(entries: Sequence[Entry]) -> None:
    """Storing a view twice does no harm."""
    page_ids = _page_ids([address for _, _, address in entries if address])
    views, corrections = list[ViewRow](), list[ViewRow]()
    for fields, is_correction, address in entries:
        row = ViewRow(*fields)
        if address:
            row = row._replace(page_id=page_ids.get(tuple(address), NO_PAGE))
        if row.page_id != NO_PAGE or row.shown:
            (corrections if is_correction else views).append(row)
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
