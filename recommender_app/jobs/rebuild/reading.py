"""Reads the catalogue into the engine's arrays."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from recommender_app.catalogue.addresses import is_excluded, readable, site_salt, sites
from recommender_app.catalogue.directory import Directory
from recommender_app.catalogue.store import link_keys
from recommender_app.engine.arrays import Ints, Strings
from recommender_app.engine.data.links import link_rows
from recommender_app.engine.data.site import Catalogue
from recommender_app.engine.model import NOWHERE, Addresses, Pages
from recommender_app.models import Page, State, Status, database

PAGES_PER_QUERY = 500


def read_catalogue() -> Catalogue | None:
    """Withdrawn pages are included, so that restoring one needs no rebuild. None if there is no page."""
    public = Page.objects.using(database()).filter(site__in=sites(), status=Status.PUBLIC).order_by("pk")
    columns = ("pk", "site", "path", "title", "language", "links", "menu_links")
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
        return index_by_id[abs(addresses.find_all(link_keys(packed) ^ site_salt(site)))]

    groups = _groups([(row.site, row.language) for row in rows])
    links = link_rows(
        [targets(row.site, row.links) for row in rows],
        [targets(row.site, row.menu_links) for row in rows],
        groups,
    )
    paths, titles = Strings.of(row.path for row in rows), Strings.of(row.title for row in rows)
    newcomers = np.flatnonzero(ids > (State.read().last_settled_page or ids[-1]))
    return Catalogue(Pages(ids, paths, titles, groups, links, index_by_id), addresses, newcomers)


def read_texts(pages: Pages) -> Iterator[str]:
    """Each page's title and text, or the words of its address where it has no text."""
    for start in range(0, len(pages), PAGES_PER_QUERY):
        ids = pages.ids[start : start + PAGES_PER_QUERY].tolist()
        texts = dict(Page.objects.using(database()).filter(pk__in=ids).values_list("pk", "text"))
        for index, page_id in enumerate(ids, start):
            yield f"{pages.titles[index]} {texts.get(page_id) or readable(pages.paths[index])}"


def read_sections(pages: Pages) -> list[str]:
    sections = dict(Page.objects.using(database()).values_list("pk", "section"))
    return [sections.get(page_id, "") for page_id in pages.ids.tolist()]


def _addresses(directory: Directory, index_by_id: Ints) -> Addresses:
    found = sorted(
        (hashed, -directory.pages[pk] if pk in directory.redirects else directory.pages[pk])
        for hashed, pk in directory.ids.items()
        if pk in directory.pages and index_by_id[pk] != NOWHERE
    )
    hashes, ids = np.array(found, np.int64).reshape(-1, 2).T
    return Addresses(hashes.copy(), ids.astype(np.int32))


def _groups(pages: list[tuple[str, str]]) -> Ints:
    """Numbers each site and language. On a site with one language, pages that state none are in it too."""
    languages: dict[str, set[str]] = defaultdict(set)
    for site, language in pages:
        if language:
            languages[site].add(language)
    numbers: dict[tuple[str, str], int] = {}
    names = [(site, language if len(languages[site]) > 1 else "") for site, language in pages]
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)
