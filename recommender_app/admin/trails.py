"""A trail that a webmaster clicks together. It lives in the screen's address."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from django.http import HttpRequest

from recommender_app.engine.model import LONGEST_TRAIL, NOWHERE
from recommender_app.models import Page, Status, database
from recommender_app.reports.pages import find_pages
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.store.model_files import Loaded

CHOICES = 12


class Step(NamedTuple):
    title: str
    path: str
    href: str


class ClickedTrail:
    def __init__(self, request: HttpRequest, snapshot: Snapshot, loaded: Loaded) -> None:
        self.blocked, self.model, self.card = snapshot.rules.blocked, loaded.model, loaded.card
        ids = [
            int(one) for one in request.GET.get("trail", "").split(",") if one.isdecimal() and len(one) < 10
        ]
        ids = ids[-LONGEST_TRAIL:]
        # A blocked page still has a box. One that is no longer public has none, and its title is private.
        public = Page.objects.using(database()).filter(pk__in=ids, status=Status.PUBLIC).only("pk").in_bulk()
        self.pages = self._known(one for one in ids if one in public)
        self.query = request.GET.get("q", "").replace("\0", "").strip()[:200]

    def then(self, page: int) -> Step:
        return self._step([*self.pages, page])

    def context(self) -> dict[str, Any]:
        return {
            "steps": [self._step(self.pages[:length]) for length in range(1, len(self.pages) + 1)],
            "ids": self._ids(self.pages),
            "query": self.query,
            "choices": list(map(self.then, self._choices()[:CHOICES])),
        }

    def _choices(self) -> list[int]:
        """Search results, or the most read of the pages that the last one links to, or of all."""
        if self.query:
            return self._known(page.pk for page in find_pages(self.query, 2 * CHOICES))
        linked = self.model.pages.links.row(self.pages[-1])[0] if self.pages else ()
        pages = np.setdiff1d(linked if len(linked) else np.arange(len(self.blocked)), self.pages)
        return self._usable(
            pages[np.argsort(-self.model.usage.sessions[pages], kind="stable")][: 4 * CHOICES].tolist()
        )

    def _known(self, ids: Iterable[int]) -> list[int]:
        return [page for page in map(self.model.pages.index_of, ids) if page != NOWHERE]

    def _usable(self, pages: Iterable[int]) -> list[int]:
        return [page for page in pages if not self.blocked[page]]

    def _ids(self, pages: list[int]) -> str:
        return ",".join(map(str, self.model.pages.ids[pages].tolist()))

    def _step(self, pages: list[int]) -> Step:
        path, title, *_ = self.card(pages[-1])
        return Step(title, path, f"?trail={self._ids(pages)}")
