from typing import Any, NamedTuple

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.translation import gettext

from recommender_app.admin.base import Screen
from recommender_app.admin.missing_links import links_of_model
from recommender_app.admin.trails import ClickedTrail
from recommender_app.engine.arrays import Ints
from recommender_app.engine.model import NOWHERE
from recommender_app.engine.page_positions import page_positions
from recommender_app.engine.strategies import Rules, Trail
from recommender_app.engine.strategies.clusters import Clusters
from recommender_app.engine.strategies.clusters.cluster_map import ClusterArrays
from recommender_app.engine.strategies.exploratory import Exploratory
from recommender_app.jobs.runner.launch import launch
from recommender_app.models import Job, State, publish_change
from recommender_app.serving.recommend import current_snapshot
from recommender_app.store.model_files import Loaded

MOST_PAGES = 250
MOST_CLUSTERS = 12


class PathStep(NamedTuple):
    title: str
    sessions: int  # that took exactly this path up to here
    share: float  # of the path's time


class SiteMapAdmin(Screen):
    def get_urls(self) -> list[URLPattern]:
        return [self.route("train/", self.train, "add_job"), *super().get_urls()]

    def screen(self, request: HttpRequest) -> HttpResponse:
        snapshot = current_snapshot()
        if not snapshot or not (loaded := snapshot.loaded):
            return self.show(request, "site_map")
        trail, rules = ClickedTrail(request, snapshot, loaded), snapshot.rules
        arrays = Clusters().arrays(loaded.model)
        return self.show(
            request,
            "site_map",
            trail=trail.context(),
            points=_points(trail, rules),
            has_map=arrays.map.is_built,
            wants_map=State.read().wants_map,
            neurons=_neurons(arrays.map.winners),
            clusters=_clusters(arrays, loaded, rules),
            sampled=len(arrays.sample),
            running=Job.under_way(),
            links=links_of_model(loaded.model.pages, rules, snapshot.facts.live_build),
        )

    def train(self, request: HttpRequest) -> HttpResponse:
        """Whether rebuilds train the map although no visitor gets its strategy."""
        with publish_change() as state:
            state.wants_map = "stop" not in request.POST
        if not state.wants_map:
            self.log_setting(
                request, gettext("Typical paths are no longer looked for, unless a strategy needs them.")
            )
            return self.back()
        self.log_addition(request, launch(Job.Kind.REBUILD), [{"added": {}}])
        self.log_setting(request, gettext("Typical paths are now looked for, and again at every update."))
        return self.back()


def _points(trail: ClickedTrail, rules: Rules) -> list[dict[str, Any]]:
    """The most read pages of one site and language, with the interest that `exploratory` has in each."""
    model, strategy = trail.model, Exploratory()
    interest, tips = strategy.follow(model, Trail(trail.pages), rules, 3)
    ranked = np.argsort(-model.usage.sessions, kind="stable")
    group = model.pages.groups[trail.pages[-1] if trail.pages else ranked[0]]
    ranked = ranked[(model.pages.groups[ranked] == group) & ~rules.blocked[ranked]][:MOST_PAGES]
    pages = np.union1d(ranked, np.array([*trail.pages, *tips], int))
    if not len(pages):
        return []
    return [
        trail.then(page)._asdict()
        | {
            "x": x,
            "y": y,
            "interest": interest.item(page),
            "sessions": model.usage.sessions.item(page),
            "steps": [step for step, visited in enumerate(trail.pages, 1) if visited == page],
            "isTip": page in tips,
        }
        for page, (x, y) in zip(pages.tolist(), page_positions(model, pages).tolist(), strict=True)
    ]


def _neurons(winners: Ints) -> list[dict[str, Any]]:
    most = winners.max(initial=1)
    return [
        {"x": x, "y": y, "wins": wins, "shade": f"{(wins / most) ** 0.5:.2f}"}
        for (y, x), wins in np.ndenumerate(winners)
        if wins
    ]


def _clusters(arrays: ClusterArrays, loaded: Loaded, rules: Rules) -> list[dict[str, Any]]:
    found = arrays.map

    def path(cluster: int) -> list[PathStep]:
        pages, shares = found.centroids.pages[cluster], found.centroids.shares[cluster]
        steps = pages != NOWHERE
        titles = ["…" if rules.blocked[page] else loaded.card(page).title for page in pages[steps].tolist()]
        return list(map(PathStep, titles, arrays.sessions_along(cluster), shares[steps].tolist()))

    return [
        {"x": x, "y": y, "nearest": found.sessions.item(cluster), "path": path(cluster)}
        for cluster, (y, x) in enumerate(found.positions[:MOST_CLUSTERS].tolist())
    ]
