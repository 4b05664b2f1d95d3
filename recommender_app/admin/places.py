"""The few places of the dashboard and their screens, for our tabs and the admin's index and sidebar."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.apps import apps
from django.contrib.admin import AdminSite
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

APP = "recommender_app"
PLACES = [
    (_("Overview"), ["overview"]),
    (_("Pages"), ["page", "preview"]),
    (_("Rules"), ["push", "pin", "block", "related"]),
    (_("Improve"), ["evaluation", "experiment", "sitemap"]),
    (_("System"), ["job", "fault"]),
]
AppList = list[dict[str, Any]]


class Tab(NamedTuple):
    model_name: str
    label: str
    url: str


class Place(NamedTuple):
    label: str
    tabs: list[Tab]

    @property
    def url(self) -> str:
        return self.tabs[0].url


def places_for(request: HttpRequest, site: AdminSite) -> list[Place]:
    """With only the screens that this user may open."""
    places = [
        Place(str(label), [tab for name in names if (tab := _tab(request, site, name))])
        for label, names in PLACES
    ]
    return [place for place in places if place.tabs]


def _tab(request: HttpRequest, site: AdminSite, name: str) -> Tab | None:
    model = apps.get_model(APP, name)
    if not site.is_registered(model):
        return None
    screen = site.get_model_admin(model)
    if screen.has_view_or_change_permission(request):
        view = "changelist"
    elif screen.has_add_permission(request):
        view = "add"
    else:
        return None
    url = reverse(f"admin:{APP}_{name}_{view}", current_app=site.name)
    return Tab(name, str(capfirst(model._meta.verbose_name_plural)), url)


def list_places(site: AdminSite) -> None:
    """Have the site list our places instead of our models. Django has no hook for that in a ModelAdmin."""
    get_app_list: Callable[..., AppList] = site.get_app_list

    def with_places(request: HttpRequest, *args: Any, **kwargs: Any) -> AppList:
        listed = get_app_list(request, *args, **kwargs)
        for app in listed:
            if app["app_label"] == APP:
                app["models"] = [_entry(place) for place in places_for(request, site)]
        return listed

    site.get_app_list = with_places  # type: ignore[method-assign]


def _entry(place: Place) -> dict[str, Any]:
    model = apps.get_model(APP, place.tabs[0].model_name)
    return {
        "model": model,
        "name": place.label,
        "object_name": model._meta.object_name,
        "perms": {"add": False, "change": False, "delete": False, "view": True},
        "admin_url": place.url,
        "add_url": None,
        "view_only": True,
    }
