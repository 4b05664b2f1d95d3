"""A trail that a webmaster clicks together. It lives in the screen's address."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q
from django.http import HttpRequest

from recommender_app.catalogue.addresses import parse
from recommender_app.engine.model import LONGEST_TRAIL, NOWHERE
from recommender_app.models import Page, Status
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
        self.pages = self._usable(map(self.model.pages.index_of, ids))[-LONGEST_TRAIL:]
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
            path = address.path if (address := parse(self.query)) else self.query
            found = Page.objects.filter(
                Q(title__icontains=self.query) | Q(path__icontains=path), status=Status.PUBLIC
            )
            return self._usable(
                map(self.model.pages.index_of, found.values_list("pk", flat=True)[: 2 * CHOICES])
            )
        linked = self.model.pages.links.row(self.pages[-1])[0] if self.pages else ()
        pages = np.setdiff1d(linked if len(linked) else np.arange(len(self.blocked)), self.pages)
        return self._usable(
            pages[np.argsort(-self.model.usage.sessions[pages], kind="stable")][: 4 * CHOICES].tolist()
        )

    def _usable(self, pages: Iterable[int]) -> list[int]:
        return [page for page in pages if page != NOWHERE and not self.blocked[page]]

    def _ids(self, pages: list[int]) -> str:
        return ",".join(map(str, self.model.pages.ids[pages].tolist()))

    def _step(self, pages: list[int]) -> Step:
        path, title, *_ = self.card(pages[-1])
        return Step(title, path, f"?trail={self._ids(pages)}")
