"""What editors decided: read from the database by page id, and then put in terms of one model."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from math import inf
from typing import NamedTuple, Self

import numpy as np
from django.db.models import Q
from django.utils import timezone

from recommender_app.engine.arrays import Bools
from recommender_app.engine.model import NOWHERE, Pages
from recommender_app.engine.strategies import Rules
from recommender_app.models import Block, Page, Pin, Push, Related, Status, database
from recommender_app.models.pages import is_fit


class StoredRules(NamedTuple):
    """Plain values, so that they can be passed on as JSON."""

    hidden: Sequence[int] = ()  # withdrawn pages, and those that are gone since the model was built
    fitness: Sequence[tuple[int, bool]] = ()  # for pages where it may differ from the model's
    blocks: Sequence[str] = ()
    pushes: Sequence[tuple[int, float]] = ()
    pins: Sequence[tuple[int, str]] = ()
    related: Sequence[tuple[int, int]] = ()
    lapse: float = inf  # when a push or pin next starts or ends, or else when all pages get a day older

    @classmethod
    def read(cls, model_version: int) -> Self:
        now, alias = timezone.now(), database()
        gone = Q(version__gt=model_version) & ~Q(status=Status.PUBLIC)
        hidden = Page.objects.using(alias).filter(gone | Q(withdrawn=True))
        judged = Page.objects.using(alias).filter(
            Q(version__gt=model_version) | Q(may_be_tip__in=[True, False])
        )
        pushes = Push.objects.using(alias).filter(page__status=Status.PUBLIC)
        pins = Pin.objects.using(alias).filter(page__status=Status.PUBLIC).order_by("pk")
        moments = [
            moment for rules in (pushes, pins) for rule in rules for moment in (rule.starts, rule.ends)
        ]
        midnight = datetime.datetime.combine(datetime.date.today() + datetime.timedelta(1), datetime.time())
        return cls(
            hidden=list(hidden.values_list("pk", flat=True)),
            fitness=[
                (pk, is_fit(unfit, switch))
                for pk, unfit, switch in judged.values_list("pk", "unfit", "may_be_tip")
            ],
            blocks=list(Block.objects.using(alias).values_list("pattern", flat=True)),
            pushes=[(push.page_id, push.strength) for push in pushes if push.is_active(now)],
            pins=[(pin.page_id, pin.pattern) for pin in pins if pin.is_active(now)],
            related=list(Related.objects.using(alias).order_by("pk").values_list("page", "target")),
            lapse=min(
                moment.timestamp() for moment in [midnight, *(one for one in moments if one and one > now)]
            ),
        )

    def applied_to(self, pages: Pages, matching: Callable[[str], Bools]) -> Rules:
        """`matching` gives the pages that match a pattern."""
        blocked = np.isin(pages.ids, self.hidden)
        for pattern in self.blocks:
            blocked |= matching(pattern)
        pushes = {pages.index_of(page_id): strength for page_id, strength in self.pushes}
        pushes.pop(NOWHERE, None)
        pins = [(pages.index_of(page_id), matching(pattern)) for page_id, pattern in self.pins]
        related = defaultdict(list)
        for page, target in map(pages.indexes_of, self.related):
            if NOWHERE not in (page, target):
                related[page].append(target)
        unfit = pages.unfit.copy()
        unfit[np.isin(pages.ids, [page_id for page_id, fit in self.fitness if fit])] = False
        unfit[np.isin(pages.ids, [page_id for page_id, fit in self.fitness if not fit])] = True
        unfit[[*pushes, *chain(*related.values())]] = False  # an editor wants to see these
        return Rules(blocked, pushes, [pin for pin in pins if pin[0] != NOWHERE], dict(related), unfit)
