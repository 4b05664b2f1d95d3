"""The screens in Wagtail's admin. Wagtail has checked that the user may enter it."""

from typing import Any

from django.contrib import messages
from django.core.checks import run_checks
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.csrf import csrf_protect
from django.views.decorators.http import require_POST
from wagtail.log_actions import log
from wagtail.models import Page as WagtailPage

from recommender_app.editing import dates
from recommender_app.editing.page_screen import SEEING, PageScreen, may
from recommender_app.integrations.wagtail import urls_of
from recommender_app.jobs import rollup
from recommender_app.jobs.runner.launch import launch
from recommender_app.models import Job, Page, Push, Status, database
from recommender_app.reports.explaining import explain, looks_like_address
from recommender_app.reports.overview import Overview, period_from
from recommender_app.reports.pages import find_pages
from recommender_app.reports.pushes import with_results

LOG_ACTION = "kijkook.change"
LISTED = 20
REMEDIES = ("crawl", "rebuild")


@csrf_protect
def overview(request: HttpRequest) -> HttpResponse:
    if not may(request, "view_overview", *SEEING):
        raise PermissionDenied
    days = period_from(request.GET.get("days"))
    rollup.catch_up_latest(2 * days)
    context: dict[str, Any] = {}
    if may(request, "view_overview"):
        context |= {
            "overview": Overview(days, run_checks(tags=["recommender_app"])),
            "running": Job.under_way(),
        }
    if may(request, *SEEING):
        context |= _search(request.GET.get("q", "")) | {"page_route": "kijkook:page", "pushes": _pushes()}
    return TemplateResponse(request, "recommender_app/wagtail/overview.html", context)


@csrf_protect
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    if not may(request, "add_job") or request.POST.get("kind") not in REMEDIES:
        raise PermissionDenied
    launch(request.POST["kind"])
    messages.success(request, _("It has started. Reload this screen to see how far it is."))
    return redirect("kijkook:overview")


@csrf_protect
def page(request: HttpRequest, page_id: int) -> HttpResponse:
    if not may(request, *SEEING):
        raise PermissionDenied
    ours = get_object_or_404(Page.objects.using(database()).exclude(path=""), pk=page_id)
    return _screen(request, "page", ours, ours)


@csrf_protect
@xframe_options_sameorigin
def panel(request: HttpRequest, wagtail_id: int) -> HttpResponse:
    edited = get_object_or_404(WagtailPage, pk=wagtail_id)
    if not may(request, *SEEING) or not edited.permissions_for_user(request.user).can_edit():
        raise PermissionDenied
    urls = urls_of([edited]) if edited.live else []
    explanation = explain(urls[0]) if urls else None
    if explanation and explanation.page and explanation.page.status == Status.PUBLIC:
        return _screen(request, "panel", explanation.page, edited)
    context = {"explanation": explanation, "is_live": edited.live}
    return TemplateResponse(request, "recommender_app/wagtail/panel.html", context)


def _screen(request: HttpRequest, template: str, ours: Page, logged: Any) -> HttpResponse:
    screen = PageScreen(request, ours, lambda message: log(logged, LOG_ACTION, data={"message": message}))
    return screen.answer() or TemplateResponse(
        request, f"recommender_app/wagtail/{template}.html", screen.context() | {"page_route": "kijkook:page"}
    )


def _search(typed: str) -> dict[str, Any]:
    if not looks_like_address(typed):
        return {"query": typed, "found": find_pages(typed, LISTED)}
    explanation = explain(typed)
    return {"query": typed, "explanation": explanation, "found": list(filter(None, [explanation.page]))}


def _pushes() -> list[tuple[Push, str, str]]:
    pushes = with_results(Push.objects.using(database()).select_related("page")).order_by("-changed")
    return [(push, dates.standing(push), dates.until(push)) for push in pushes[:LISTED]]


urlpatterns = [
    path("", overview, name="overview"),
    path("start/", start, name="start"),
    path("pages/<int:page_id>/", page, name="page"),
    path("panel/<int:wagtail_id>/", panel, name="panel"),
]
