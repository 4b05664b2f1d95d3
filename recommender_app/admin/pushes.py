from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import floatformat
from django.urls import URLPattern
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.base import may
from recommender_app.admin.lists import cell
from recommender_app.admin.rule_base import DatedAdmin, named
from recommender_app.editing.page_parts import report_on
from recommender_app.editing.page_screen import hint
from recommender_app.editing.pushing import PushForm, Wish
from recommender_app.jobs import rollup
from recommender_app.models import Push
from recommender_app.reports import obstacles
from recommender_app.reports.pushes import with_results
from recommender_app.store.days import is_counted_since, latest
from recommender_app.templatetags.recommender_admin import number, per, percent


class PushAdmin(DatedAdmin):
    introduction = _("A push puts a page in more boxes for a while. It works within 5 seconds.")
    form = PushForm
    stored_fields = ["page", "strength", "starts", "ends"]
    list_display = ["name", "standing", "until", "asked_share", "real_share", "clicks", "ending"]

    def get_urls(self) -> list[URLPattern]:
        return [self.route("forecast/", self.forecast, "add_push or change_push"), *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> Any:
        return with_results(super().get_queryset(request))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj and not self.has_change_permission(request, obj):
            return super().get_fieldsets(request, obj)
        return [
            (None, {"fields": ["page", "share", "ends", "anyway"]}),
            (_("More options"), {"fields": ["starts", "by_hand"], "classes": ["collapse"]}),
        ]

    def forecast(self, request: HttpRequest) -> HttpResponse:
        return hint(request, "forecast", wish=Wish(request.POST))

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        if self.has_view_or_change_permission(request):
            rollup.catch_up_latest()
        context = {"is_incomplete": not is_counted_since(latest(2)[0])}
        return super().changelist_view(request, context | (extra_context or {}))

    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        # Before the form's transaction, which on SQLite would keep all other writers waiting.
        if request.method == "POST" and (may(request, "add_push") or may(request, "change_push")):
            request.wish = Wish(request.POST)
            request.wish.obstacle()
        elif self.has_view_or_change_permission(request):
            rollup.catch_up_latest()
        return super().changeform_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)  # a new class for each request
        form.known_wish = getattr(request, "wish", None)
        return form

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        stored = context["original"] and self.get_object(request, context["original"].pk)
        context |= {"report": stored and report_on(stored), "hint_url": self.url("push_forecast")}
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.display(description=_("page"), ordering="page__title")
    def name(self, push: Any) -> str:
        return named(push.page, obstacles.to_showing(push.facts, push.page))

    @admin.display(description=_("share asked"), ordering="-asked")
    def asked_share(self, push: Push) -> str:
        strength = format_html("<small>{} +{}</small>", _("initial interest"), floatformat(push.strength, -3))
        return cell(_("share asked"), format_html("{} {}", percent(push.asked or push.forecast), strength))

    @admin.display(description=_("real share"), ordering="-real_share")
    def real_share(self, push: Any) -> str:
        return cell(_("real share"), percent(per(push.shown, push.boxes)))

    @admin.display(description=_("Clicks"), ordering="-clicks")
    def clicks(self, push: Any) -> str:
        return cell(_("Clicks"), number(push.clicks))
