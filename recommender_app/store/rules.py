"""Reads what editors decided, in terms of one model."""

from collections import defaultdict
from math import inf

import numpy as np
from django.db.models import Q
from django.utils import timezone

from recommender_app.engine.arrays import Bools
from recommender_app.engine.model import NOWHERE, Pages
from recommender_app.engine.strategies import Rules
from recommender_app.models import Block, Page, Pin, Push, Related, Status, database
from recommender_app.store.loaded import Loaded


def read_rules(loaded: Loaded) -> tuple[Rules, float]:
    """The rules, and the time at which a push or pin next starts or ends."""
    now, pages = timezone.now(), loaded.model.pages
    pushes = Push.objects.using(database()).filter(page__status=Status.PUBLIC)
    pins = Pin.objects.using(database()).filter(page__status=Status.PUBLIC).order_by("pk")

    def applies(rule: Push | Pin) -> bool:
        return rule.is_active(now) and pages.index_of(rule.page_id) != NOWHERE

    rules = Rules(
        _blocked(loaded),
        {pages.index_of(push.page_id): push.strength for push in pushes if applies(push)},
        [(pages.index_of(pin.page_id), loaded.matching(pin.pattern)) for pin in pins if applies(pin)],
        _related(pages),
    )
    moments = [moment for rules in (pushes, pins) for rule in rules for moment in (rule.starts, rule.ends)]
    return rules, min((moment.timestamp() for moment in moments if moment and moment > now), default=inf)


def _blocked(loaded: Loaded) -> Bools:
    gone = Q(version__gt=loaded.build.version) & ~Q(status=Status.PUBLIC)
    hidden = Page.objects.using(database()).filter(gone | Q(withdrawn=True)).values_list("pk", flat=True)
    blocked = np.isin(loaded.model.pages.ids, list(hidden))
    for pattern in Block.objects.using(database()).values_list("pattern", flat=True):
        blocked |= loaded.matching(pattern)
    return blocked


def _related(pages: Pages) -> dict[int, list[int]]:
    related = defaultdict(list)
    for pair in Related.objects.using(database()).order_by("pk").values_list("page", "target"):
        page, target = pages.indexes_of(pair)
        if NOWHERE not in (page, target):
            related[page].append(target)
    return dict(related)
