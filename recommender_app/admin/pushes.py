from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.base import may
from recommender_app.admin.rule_base import RuleAdmin
from recommender_app.engine.evaluation.forecast import Forecast
from recommender_app.jobs import rollup
from recommender_app.models import Page, Push
from recommender_app.models.rules import STRONGEST_PUSH, WEAKEST_PUSH
from recommender_app.reports.pushes import forecaster, period_of, result_of
from recommender_app.serving.recommend import current_snapshot
from recommender_app.store.days import day_of
from recommender_app.templatetags.recommender_admin import percent


def share_field() -> forms.FloatField:
    return forms.FloatField(
        label=_("Or: share of boxes (%)"),
        required=False,
        min_value=0.1,
        max_value=100,
        help_text=_("Name a share, and the extra initial interest is worked out for it."),
    )


class ForecastForm(forms.Form):
    page = forms.ModelChoiceField(Page.objects.only("pk"))
    strength = forms.FloatField(min_value=WEAKEST_PUSH, max_value=STRONGEST_PUSH, required=False)
    share = share_field()

    def forecast(self) -> Forecast | None:
        if not self.is_valid():
            return None
        page, strength, share = (self.cleaned_data[name] for name in ("page", "strength", "share"))
        if not (strength or share) or not (forecasts := forecaster(current_snapshot(), page.pk)):
            return None
        return (
            forecasts.for_share(share / 100, WEAKEST_PUSH, STRONGEST_PUSH)
            if share
            else forecasts.at(strength)
        )


class PushForm(forms.ModelForm):  # type: ignore[type-arg]
    share = share_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.data.get("share"):
            self.fields["strength"].required = False

    def clean_strength(self) -> float:
        return float(self.cleaned_data["strength"] or self.instance.strength)


class PushAdmin(RuleAdmin):
    introduction = _(
        "A push raises a page's initial interest, so that more boxes hold it. It works within 5 seconds."
    )
    form = PushForm
    change_form_template = "admin/recommender_app/push.html"
    fields = ["page", "strength", "share", "starts", "ends"]
    list_display = ["page", "strength", "forecast_share", "starts", "ends", "is_active"]
    list_select_related = ["page"]
    autocomplete_fields = ["page"]
    search_fields = ["page__title", "page__path"]

    class Media:
        js = ["admin/js/jquery.init.js", "recommender_app/admin/forecast.js"]

    def get_urls(self) -> list[URLPattern]:
        return [self.route("forecast/", self.forecast, "add_push or change_push"), *super().get_urls()]

    def forecast(self, request: HttpRequest) -> HttpResponse:
        form = ForecastForm(request.POST)
        forecast = form.forecast()
        wanted = form.cleaned_data.get("share")
        is_out_of_reach = forecast and wanted and abs(forecast.share * 100 - wanted) > wanted / 5
        context = {"forecast": forecast, "is_valid": form.is_valid(), "is_out_of_reach": is_out_of_reach}
        return TemplateResponse(request, "admin/recommender_app/parts/forecast.html", context)

    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        # Before the form's transaction, which on SQLite would keep all other writers waiting.
        if request.method == "POST" and (may(request, "add_push") or may(request, "change_push")):
            request.forecast = ForecastForm(request.POST).forecast()
        return super().changeform_view(request, *args, **kwargs)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        result = None
        if push := context["original"]:
            rollup.catch_up(day_of(period_of(push)[0]))
            result = result_of(push)
        return super().render_change_form(request, context | {"result": result}, *args, **kwargs)

    def save_model(self, request: Any, obj: Push, form: PushForm, change: bool) -> None:
        if forecast := request.forecast:
            obj.strength, obj.forecast = forecast.strength, forecast.share
        else:
            obj.forecast = None
        super().save_model(request, obj, form, change)

    @admin.display(description=_("forecast share of boxes"), ordering="forecast")
    def forecast_share(self, push: Push) -> str:
        return percent(push.forecast)

    @admin.display(description=_("active"), boolean=True)
    def is_active(self, push: Push) -> bool:
        return push.is_active(timezone.now())
