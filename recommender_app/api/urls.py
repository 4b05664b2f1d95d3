from collections.abc import Callable

from django.conf import settings
from django.db import transaction
from django.http import HttpResponseBase
from django.urls import URLPattern, path

from recommender_app.api import managing, public, schema
from recommender_app.api.base import Endpoint


def route(pattern: str, endpoint: type[Endpoint]) -> URLPattern:
    view: Callable[..., HttpResponseBase] = endpoint.as_view()
    # ATOMIC_REQUESTS would make tips wait for the database, and hold its lock through a whole batch.
    for alias in settings.DATABASES:
        view = transaction.non_atomic_requests(alias)(view)
    return path(pattern, view, name=endpoint.__name__.lower())


app_name = "api"
urlpatterns = [
    route("tips/", public.Tips),
    route("views/", public.Views),
    route("impressions/", public.Impressions),
    route("pages/", managing.Pages),
    route("pages/withdraw/", managing.Withdrawals),
    route("pages/restore/", managing.Restorations),
    route("pushes/", managing.Pushes),
    route("pushes/<id>/", managing.OnePush),
    route("statistics/", managing.Statistics),
    route("jobs/", managing.Jobs),
    route("jobs/<id>/", managing.OneJob),
    route("schema/", schema.Schema),
]
