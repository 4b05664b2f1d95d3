"""Reads the catalogue into the engine's arrays."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from recommender_app.catalogue.addresses import is_excluded, site_salt, sites
from recommender_app.catalogue.directory import Directory
from recommender_app.catalogue.languages import Spoken, editions
from recommender_app.catalogue.store import link_keys
from recommender_app.engine.arrays import Ints
from recommender_app.engine.data.links import link_rows
from recommender_app.engine.data.site import Catalogue
from recommender_app.engine.model import NOWHERE, Addresses, Pages
from recommender_app.models import Page, State, Status, database
from recommender_app.models.pages import CARD_FIELDS, card_of, is_fit
from recommender_app.store.amendments import text_to_compare
from recommender_app.store.groups import group_name

PAGES_PER_QUERY = 500


def read_catalogue() -> Catalogue | None:
    """Withdrawn pages are included, so that restoring one needs no rebuild. None if there is no page."""
    public = Page.objects.using(database()).filter(site__in=sites(), status=Status.PUBLIC).order_by("pk")
    columns = ("pk", "site", "language", "links", "menu_links", "unfit", "may_be_tip", *CARD_FIELDS)
    rows = [row for row in public.values_list(*columns, named=True) if not is_excluded(row.path)]
    if not rows:
        return None
    directory = Directory.read()
    ids = np.array([row.pk for row in rows], np.int32)
    index_by_id = np.full(max([*directory.pages, rows[-1].pk]) + 2, NOWHERE, np.int32)
    index_by_id[ids] = np.arange(len(ids))
    index_by_id[list(directory.pages)] = index_by_id[list(directory.pages.values())]
    addresses = _addresses(directory, index_by_id)

    def targets(site: str, packed: bytes | memoryview) -> Ints:
        return index_by_id.take(abs(addresses.find_all(link_keys(packed) ^ site_salt(site))))

    groups = _groups(rows)
    links = link_rows(
        [targets(row.site, row.links) for row in rows],
        [targets(row.site, row.menu_links) for row in rows],
        np.unique(groups, return_inverse=True)[1],
    )
    cards = [card_of(row) for row in rows]
    unfit = np.array([not is_fit(row.unfit, row.may_be_tip) for row in rows])
    newcomers = np.flatnonzero(ids > (State.read().last_settled_page or ids[-1]))
    return Catalogue(Pages.of(ids, cards, groups, links, index_by_id, unfit), addresses, newcomers)


def read_texts(pages: Pages) -> Iterator[str]:
    for start in range(0, len(pages), PAGES_PER_QUERY):
        ids = pages.ids[start : start + PAGES_PER_QUERY].tolist()
        texts = dict(Page.objects.using(database()).filter(pk__in=ids).values_list("pk", "text"))
        for index, page_id in enumerate(ids, start):
            yield text_to_compare(pages.paths[index], pages.titles[index], texts.get(page_id, ""))


def _addresses(directory: Directory, index_by_id: Ints) -> Addresses:
    found = sorted(
        (hashed, -directory.pages[pk] if pk in directory.redirects else directory.pages[pk])
        for hashed, pk in directory.ids.items()
        if pk in directory.pages and index_by_id[pk] != NOWHERE
    )
    hashes, ids = np.array(found, np.int64).reshape(-1, 2).T
    return Addresses(hashes.copy(), ids.astype(np.int32))


def _groups(rows: Sequence[Any]) -> list[str]:
    """Names each page's site and edition."""
    groups: dict[int, str] = {}
    for site in sites().values():
        own = [row for row in rows if row.site == site.name]
        names = editions([Spoken(row.language, row.path.removeprefix(site.root), row.title) for row in own])
        groups |= {row.pk: group_name(site.name, name) for row, name in zip(own, names, strict=True)}
    return [groups[row.pk] for row in rows]
