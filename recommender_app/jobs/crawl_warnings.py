"""Warns when few or no pages of the catalogue will get a box, and says why."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from django.db.models import Q

from recommender_app.catalogue.addresses import readable
from recommender_app.catalogue.patterns import matching
from recommender_app.engine.arrays import Bools
from recommender_app.engine.model import Pages
from recommender_app.engine.strategies import Rules
from recommender_app.models import Page, State, Status, database
from recommender_app.store.rules import StoredRules
from recommender_app.words import joined
from recommender_app.words import words as _

PLENTY = 1000  # different possible tips, with which a page is sure to find one
MOST_TRIED = 2000


def box_warnings() -> Iterator[str]:
    public = Page.objects.using(database()).filter(status=Status.PUBLIC, withdrawn=False)
    titles = public.filter(Q(may_be_tip=True) | Q(may_be_tip=None, unfit="")).values("title").distinct()
    if titles[:PLENTY].count() == PLENTY:
        return
    # Imported here, since it brings in SciPy and scikit-learn, which a large site's crawl can do without.
    from recommender_app.jobs.rebuild.reading import read_catalogue

    if not (catalogue := read_catalogue()):
        return
    pages = catalogue.pages
    rules = StoredRules.read(State.read().version).applied_to(pages, lambda one: matching(one, pages.paths))
    tried = range(0, len(pages), len(pages) // MOST_TRIED + 1)
    without = defaultdict(list)
    for page in tried:
        if reason := _why_no_box(pages, rules, page):
            without[reason].append(page)
    count = sum(map(len, without.values()))
    if count >= len(tried) / 2:
        yield (
            _("Warning: no page will get a box.")
            if count == len(tried)
            else _("Warning: few pages will get a box.")
        )
        for reason, some in sorted(without.items(), key=lambda item: -len(item[1])):
            share, example = len(some) / len(tried), readable(pages.paths[some[0]])
            line = _(
                "%(share)s of the pages, such as %(example)s, get none because %(reason)s.",
                share=f"{share:.0%}",
                example=example,
                reason=reason,
            )
            yield joined("", ["  ", line])


def _why_no_box(pages: Pages, rules: Rules, page: int) -> str:
    """The step that takes away the page's last possible tip."""
    left = np.arange(len(pages)) != page
    for reason, remaining in _steps(pages, rules, page):
        left &= remaining
        if not left.any():
            return reason
    return ""


def _steps(pages: Pages, rules: Rules, page: int) -> Iterator[tuple[str, Bools]]:
    linked, from_menu = pages.links.row(page)
    unlinked = np.ones(len(pages), bool)
    unlinked[linked[~from_menu]] = False
    yield _("the crawl found no other page"), np.ones(len(pages), bool)
    yield _("there is no other page of the same site and language"), pages.groups == pages.groups[page]
    yield _("the other pages are blocked"), ~rules.blocked
    yield _("no other page is fit to be a tip"), ~(pages.unfit if rules.unfit is None else rules.unfit)
    yield _("the other pages have the same title"), pages.title_numbers != pages.title_numbers[page]
    yield _("they link to every possible tip already. If those links are a menu, put it in a <nav>"), unlinked
