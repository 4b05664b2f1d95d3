"""Which tips a page's box holds, and in which boxes it is a tip."""

from dataclasses import replace
from typing import NamedTuple

from django.db.models import Count, Q

from recommender_app.engine.model import NOWHERE
from recommender_app.engine.strategies import Rules
from recommender_app.models import Page, Related, Status, database
from recommender_app.reports.pages import NAMING, PageFacts
from recommender_app.serving.query import Choice, Query, Selection, tips_for
from recommender_app.store.views import all_views, time_at

TIPS = 3
SOURCES = 8
RECENT_VIEWS = 20_000
MOST_READ = 10


class Source(NamedTuple):
    page: Page
    shown: int  # in the recent views


def box_on(facts: PageFacts, page_id: int, rules: Rules | None = None) -> list[Choice]:
    """For a visitor who lands there, under the default strategy."""
    if not facts.snapshot:
        return []
    snapshot = replace(facts.snapshot, rules=rules) if rules else facts.snapshot
    return tips_for(snapshot, Query(Selection(), TIPS, [page_id]))


def sources_of(facts: PageFacts, page: Page) -> list[Source]:
    """Where it was shown most of late, and then the likely pages whose box holds it now."""
    shown = _recently_shown_on(page.pk)
    holding = [
        other
        for other in _likely_sources(facts, page)
        if any(tip.page_id == page.pk for tip in box_on(facts, other))
    ]
    ids = list(dict.fromkeys([*shown, *holding]))
    pages = Page.objects.using(database()).filter(status=Status.PUBLIC).only(*NAMING).in_bulk(ids)
    return [Source(pages[one], shown.get(one, 0)) for one in ids if one in pages][:SOURCES]


def _recently_shown_on(page_id: int) -> dict[int, int]:
    holds = (
        Q(shown=str(page_id))
        | Q(shown__startswith=f"{page_id},")
        | Q(shown__contains=f",{page_id},")
        | Q(shown__endswith=f",{page_id}")
    )
    views = all_views().filter(holds, time__gt=time_at(all_views().order_by("-time"), RECENT_VIEWS))
    return dict(views.values_list("page").annotate(times=Count("*")).order_by("-times", "page_id")[:SOURCES])


def _likely_sources(facts: PageFacts, page: Page) -> list[int]:
    if not facts.loaded or facts.index(page) == NOWHERE:
        return []
    model = facts.loaded.model
    related = Related.objects.using(database()).filter(target=page).values_list("page", flat=True)[:SOURCES]
    nearest = [near.id for pages in facts.nearest(page).values() for near in pages]
    return list(dict.fromkeys([*related, *nearest, *model.pages.ids[model.order[:MOST_READ]].tolist()]))
