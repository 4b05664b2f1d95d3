"""The same job, assembled from peers: implicit's CosineRecommender, a signed cookie, the ORM and a template.

django-request's middleware records the view. The peer learns from the same pages and sessions as the app.
"""

import warnings
from functools import cache

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import re_path
from django.utils.encoding import uri_to_iri
from implicit.nearest_neighbours import CosineRecommender
from scipy.sparse import csr_matrix

from benchmarks.urls import TEXT, ours
from recommender_app.models import Page, View

TIPS = 3
LONGEST_TRAIL = 20
SESSION_GAP = 1800
MORE_FIELDS = {"peer": [], "peer_cards": ["summary", "image", "date"]}


class Neighbours:
    """Fitted before the first request and kept in memory. A page's number is its id."""

    def __init__(self) -> None:
        pages = list(Page.objects.values_list("pk", "key", "path", "links"))
        by_key = {key: pk for pk, key, _, _ in pages}
        self.size = max(by_key.values()) + 1
        self.by_path = {uri_to_iri(path): pk for pk, _, path, _ in pages}
        self.linked = {
            pk: np.array([by_key[key] for key in np.frombuffer(links, "<i8").tolist() if key in by_key], int)
            for pk, _, _, links in pages
        }
        sessions, visited = np.array(View.objects.values_list("session", "page_id").distinct()).T
        rows = np.unique(sessions, return_inverse=True)[1]
        views = csr_matrix((np.ones(len(rows)), (rows, visited)), (rows.max() + 1, self.size))
        self.model = CosineRecommender()
        with warnings.catch_warnings(action="ignore"):
            self.model.fit(views, show_progress=False)

    def recommend(self, trail: list[int]) -> list[int]:
        """Neither what the visitor has seen nor what the page already links to."""
        seen = csr_matrix((np.ones(len(trail)), trail, [0, len(trail)]), (1, self.size))
        found, _ = self.model.recommend(0, seen, N=TIPS, filter_items=self.linked[trail[-1]])
        return list(found[:TIPS].tolist())


neighbours = cache(Neighbours)


def page(request: HttpRequest) -> HttpResponse:
    earlier = request.get_signed_cookie("trail", "", max_age=SESSION_GAP) or ""
    trail = [*map(int, filter(None, earlier.split("-"))), neighbours().by_path[request.path]][-LONGEST_TRAIL:]
    chosen = neighbours().recommend(trail)
    template = request.META["HTTP_X_TEMPLATE"]
    found = Page.objects.filter(pk__in=chosen).values("pk", "path", "title", *MORE_FIELDS[template])
    tips = sorted(found, key=lambda tip: chosen.index(tip["pk"]))
    response = render(request, f"{template}.html", {"text": TEXT, "tips": tips})
    response.set_signed_cookie(
        "trail", "-".join(map(str, trail)), max_age=SESSION_GAP, httponly=True, samesite="Lax"
    )
    return response


urlpatterns = [*ours, re_path("", page)]  # as for the bare page, so that resolving costs the same
