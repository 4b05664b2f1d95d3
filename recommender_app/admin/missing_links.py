"""Advice on missing links, with both pages as the catalogue has them today."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from recommender_app.catalogue.addresses import parse, sites
from recommender_app.engine.model import Pages
from recommender_app.engine.strategies import Rules
from recommender_app.models import Build, Page, Status

MOST_LINKS = 20


class End(NamedTuple):
    id: int
    title: str
    path: str
    url: str


class Link(NamedTuple):
    source: End
    target: End
    sessions: int
    steps_saved: int


def links_of_model(pages: Pages, rules: Rules, build_id: int | None) -> list[Link]:
    stored = Build.objects.filter(pk=build_id or 0).values_list("missing_links", flat=True).first() or ()
    allowed = [link for link in stored if not rules.blocked[pages.indexes_of(link[:2])].any()]
    ids = [page_id for link in allowed for page_id in link[:2]]
    ends = {page.pk: _end(page) for page in _public().filter(pk__in=ids)}
    return [
        Link(ends[source], ends[target], *figures)
        for source, target, *figures in allowed
        if source in ends and target in ends
    ][:MOST_LINKS]


def links_of_test(stored: Sequence[dict[str, Any]]) -> list[Link]:
    """A test stores paths. Both ends lie on one site, which we take to be the first that has them."""
    keys = [address.key for link in stored for end in ("source", "target") if (address := parse(link[end]))]
    ends = {(page.site, page.path): _end(page) for page in _public().filter(key__in=keys)}
    links = []
    for link in stored:
        for site in sites():
            source, target = ends.get((site, link["source"])), ends.get((site, link["target"]))
            if source and target:
                links.append(Link(source, target, link["sessions"], link["steps_saved"]))
                break
    return links[:MOST_LINKS]


def _public() -> QuerySet[Page]:
    pages = Page.objects.filter(site__in=sites(), status=Status.PUBLIC, withdrawn=False)
    return pages.only("site", "path", "title")


def _end(page: Page) -> End:
    origin = sites()[page.site].origin if page.site else ""
    return End(page.pk, page.title or page.path, page.path, origin + page.path)
