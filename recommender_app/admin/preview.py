from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.base import Screen
from recommender_app.admin.pages import explanation_for
from recommender_app.admin.strategies import not_fitted
from recommender_app.admin.trails import ClickedTrail
from recommender_app.conf import conf
from recommender_app.models.comparisons import NO_BOX
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.serving.query import Query, Selection, tips_for
from recommender_app.serving.recommend import current_snapshot, describe
from recommender_app.store.strategies import known_names, problem_with

TIPS = 3


class PreviewAdmin(Screen):
    introduction = _(
        "Walk through the site as a visitor would, and see each strategy's box. Nothing is recorded."
    )

    def screen(self, request: HttpRequest) -> HttpResponse:
        snapshot = current_snapshot()
        explanation = explanation_for(request)
        if not snapshot or not snapshot.loaded:
            return self.show(request, "preview", explanation=explanation)
        trail = ClickedTrail(request, snapshot, snapshot.loaded)
        arms = snapshot.facts.experiment.arms if snapshot.facts.experiment else []
        names = dict.fromkeys([snapshot.strategy or conf().STRATEGY, *arms, *known_names()])
        boxes = [
            _box(name, snapshot, trail)
            for name in names
            if trail.pages and name != NO_BOX and not problem_with(name)
        ]
        return self.show(request, "preview", trail=trail.context(), boxes=boxes, explanation=explanation)


def _box(name: str, snapshot: Snapshot, trail: ClickedTrail) -> dict[str, Any]:
    pages = trail.model.pages
    choices = tips_for(snapshot, Query(Selection(name), TIPS, pages.ids[trail.pages].tolist()))
    tips = [
        (trail.then(pages.index_of(choice.page_id)), tip.reason)
        for choice, tip in zip(choices, describe(choices), strict=True)
    ]
    return {"name": name, "tips": tips, "not_fitted": not_fitted(name, trail.model)}
