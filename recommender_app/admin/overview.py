from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.urls import NoReverseMatch, URLPattern, reverse
from django.utils.translation import gettext as _

from recommender_app.admin.base import Screen
from recommender_app.admin.strategies import objection_to_serving, offered_names
from recommender_app.checks import check_serving, check_settings
from recommender_app.conf import conf
from recommender_app.jobs import rollup
from recommender_app.models import Job, State, publish_change
from recommender_app.reports.health import held_crawls
from recommender_app.reports.overview import Overview, period_from
from recommender_app.store.strategy_words import strategy_words
from recommender_app.tracking import preview


class OverviewAdmin(Screen):
    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("audience/", self.audience, "change_overview"),
            self.route("strategy/", self.strategy, "change_overview"),
            self.route("browser/", self.browser, "view_overview"),
            *super().get_urls(),
        ]

    def screen(self, request: HttpRequest) -> HttpResponse:
        days = period_from(request.GET.get("days"))
        rollup.catch_up_latest(2 * days)
        overview = Overview(days, [*check_settings(), *check_serving()])
        state = overview.health.state
        return self.show(
            request,
            "overview",
            overview=overview,
            state=state,
            holds=held_crawls(),
            running=Job.under_way(),
            audiences=State.Audience.choices,
            setting=conf().STRATEGY,
            strategies=dict.fromkeys([*filter(None, [state.strategy]), *offered_names()]),
        )

    def audience(self, request: HttpRequest) -> HttpResponse:
        if (audience := request.POST.get("audience", "")) not in State.Audience.values:
            return HttpResponseBadRequest()
        with publish_change() as state:
            state.audience = audience
        self.log_setting(request, _("The box is shown to: %s.") % State.Audience(audience).label.lower())
        return self.browser(request) if audience == State.Audience.PREVIEW else self.back()

    def browser(self, request: HttpRequest) -> HttpResponse:
        """Makes this a preview browser. Like the trail, its pass never splits a page cache."""
        self.message_user(request, _("This is a preview browser for the next 7 days."))
        response = self.back()
        response.set_cookie(
            preview.COOKIE,
            preview.new_preview_pass(),
            preview.SECONDS,
            path=_path_of_the_box(),
            secure=settings.SESSION_COOKIE_SECURE or request.is_secure(),
            httponly=True,
            samesite="Lax",
        )
        return response

    def strategy(self, request: HttpRequest) -> HttpResponse:
        name = request.POST.get("strategy", "")
        if name and (objection := objection_to_serving(name)):
            self.message_user(request, objection, messages.ERROR)
        else:
            with publish_change() as state:
                state.strategy = name
            chosen = strategy_words(name or conf().STRATEGY).name
            self.log_setting(request, _("The default strategy is now %s.") % chosen)
            if state.experiment_id:
                self.message_user(
                    request,
                    _("While the experiment runs, visitors get the strategies that it compares."),
                    messages.WARNING,
                )
        return self.back()


def _path_of_the_box() -> str:
    try:
        return reverse("recommender_app:view") if conf().DELIVERY == "script" else "/"
    except NoReverseMatch:
        return "/"
