"""What the model, the rules and the traffic say about a page."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.utils import timezone
from django.utils.translation import gettext as _

from recommender_app.catalogue.addresses import is_excluded
from recommender_app.engine.model import NOWHERE
from recommender_app.models import Block, Page, Pin, Push, Related, Status, database
from recommender_app.models.pages import is_fit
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
        return Facts(views, shown, clicks, interest, self.why_no_tip(page))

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

    @cached_property
    def _wanted(self) -> set[int]:
        """The pages that an editor's rule makes a tip, fit or not."""
        alias, now = database(), timezone.now()
        dated: list[Push | Pin] = [*Push.objects.using(alias), *Pin.objects.using(alias)]
        related = Related.objects.using(alias).values_list("target", flat=True)
        return {*related, *(rule.page_id for rule in dated if rule.is_active(now))}

    def why_no_tip(self, page: Page) -> str:
        """Empty if the page can be a tip."""
        is_kept_out = not is_fit(page.unfit, page.may_be_tip) and page.pk not in self._wanted
        if page.status != Status.PUBLIC or page.withdrawn or not is_kept_out:
            return self.left_out(page)
        if page.may_be_tip is False:
            return _("switched off by an editor")
        return _("not fit to be one, since it is %s") % page.get_unfit_display()

    def limit_on(self, page: Page) -> str:
        """Why a page that may be a tip is in few boxes or none, if that follows from the site's links."""
        if not self.loaded or (index := self._index(page)) == NOWHERE:
            return ""
        pages = self.loaded.model.pages
        others = pages.groups == pages.groups[index]
        others[index] = False
        if not others.any():
            return _("This page is not a tip: there is no other page of the same site and language.")
        places = np.flatnonzero(pages.links.columns == index)
        others[pages.links.starts.searchsorted(places, "right") - 1] = False
        if others.any():
            return ""
        if pages.links.values[places].any():
            return _("Every page links to this one, so it is a tip only where a box would else be short.")
        return _("This page is not a tip: every page links to it already.")

    def left_out(self, page: Page) -> str:
        """Why not even a push or a pin would make the page a tip."""
        if page.status != Status.PUBLIC:
            return page.get_status_display()
        if page.withdrawn:
            return _("blocked")
        if is_excluded(page.path):
            return str(Status.EXCLUDED.label)
        if self.snapshot and self.loaded and (index := self._index(page)) != NOWHERE:
            if not self.snapshot.rules.blocked[index]:
                return ""
            if blocking := [pattern for pattern in self.patterns if self.loaded.matching(pattern)[index]]:
                return _("blocked by %s") % blocking[0]
        return _("not in the model until the next rebuild")
