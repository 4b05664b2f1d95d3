"""What the model, the rules and the traffic say about a page."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext as _

from recommender_app.catalogue.addresses import is_excluded
from recommender_app.engine.model import NOWHERE
from recommender_app.models import Block, Page, Status, database
from recommender_app.reports.traffic import Traffic
from recommender_app.serving.recommend import current_snapshot

NEAREST = 8


class Facts(NamedTuple):
    views: int
    shown: int
    clicks: int
    initial_interest: float | None
    left_out: str  # why; empty if the page can be a tip


class Near(NamedTuple):
    id: int
    title: str
    closeness: float


class PageFacts:
    def __init__(self) -> None:
        self.snapshot = current_snapshot()
        self.loaded = self.snapshot.loaded if self.snapshot else None
        self.patterns = list(Block.objects.using(database()).values_list("pattern", flat=True))

    @cached_property
    def traffic(self) -> Traffic:
        return Traffic.latest()

    def is_linked(self, source: Page, target: Page) -> bool:
        if not self.loaded or (index := self._index(source)) == NOWHERE:
            return False
        return self._index(target) in self.loaded.model.pages.links.row(index)[0]

    def of(self, page: Page) -> Facts:
        index, interest = self._index(page), None
        if self.snapshot and self.loaded and index != NOWHERE:
            interest = self.loaded.model.usage.share[index] + self.snapshot.rules.pushes.get(index, 0)
        views, shown, clicks = self.traffic.of_page(page.pk)
        return Facts(views, shown, clicks, interest, self.left_out(page))

    def nearest(self, page: Page) -> dict[str, list[Near]]:
        """By the share of this page's sessions that hold the other, and by text."""
        if not self.snapshot or not self.loaded or (index := self._index(page)) == NOWHERE:
            return {}
        model, found = self.loaded.model, {}
        units = {"usage": max(model.usage.sessions[index], 1), "text": 1}
        for name, rows in {"usage": model.usage.together, "text": model.similar}.items():
            others, values = rows.row(index)
            places = np.argsort(-values, kind="stable")
            found[name] = [
                Near(
                    model.pages.ids.item(others[at]), model.pages.titles[others[at]], values[at] / units[name]
                )
                for at in places[~self.snapshot.rules.blocked[others[places]]][:NEAREST]
            ]
        return found

    def _index(self, page: Page) -> int:
        return (
            self.loaded.model.pages.index_of(page.pk)
            if self.loaded and page.status == Status.PUBLIC
            else NOWHERE
        )

    def left_out(self, page: Page) -> str:
        if page.status != Status.PUBLIC:
            return page.get_status_display()
        if page.withdrawn:
            return _("blocked")
        if is_excluded(page.path):
            return str(Status.EXCLUDED.label)
        if not self.loaded or (index := self._index(page)) == NOWHERE:
            return _("not in the model until the next rebuild")
        blocking = [pattern for pattern in self.patterns if self.loaded.matching(pattern)[index]]
        return _("blocked by %s") % blocking[0] if blocking else ""
