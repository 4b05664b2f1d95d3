from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.urls import NoReverseMatch, URLPattern, reverse
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from recommender_app.admin.base import Screen
from recommender_app.admin.strategies import objection_to_serving, offered_names
from recommender_app.checks import check_serving, check_settings
from recommender_app.conf import conf
from recommender_app.jobs import rollup
from recommender_app.models import Job, State, publish_change
from recommender_app.reports.health import Health, held_crawls
from recommender_app.reports.traffic import Traffic
from recommender_app.tracking import preview

PERIODS = (7, 30, 90, 365)
TOTALS = ("sessions", "views", "boxes", "clicks")


class OverviewAdmin(Screen):
    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("audience/", self.audience, "change_overview"),
            self.route("strategy/", self.strategy, "change_overview"),
            self.route("browser/", self.browser, "view_overview"),
            *super().get_urls(),
        ]

    def screen(self, request: HttpRequest) -> HttpResponse:
        state = State.read()
        health = Health(state)
        days = next((days for days in PERIODS if str(days) == request.GET.get("days")), 30)
        rollup.catch_up_latest(days)
        traffic = Traffic.latest(days)
        return self.show(
            request,
            "overview",
            state=state,
            health=health,
            holds=held_crawls(),
            mistakes=[*check_settings(), *check_serving()],
            running=Job.under_way(),
            periods=PERIODS,
            days=days,
            traffic=traffic,
            totals={name: traffic.total(name) for name in TOTALS},
            set_aside=traffic.total("set_aside"),
            refused=traffic.refused(),
            chart=[day | {"date": date_format(day["date"], "j M")} for day in traffic.daily()],
            top_tips=traffic.top_tips(),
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
            self.log_setting(request, _("The default strategy is now %s.") % (name or conf().STRATEGY))
            if state.experiment_id:
                self.message_user(
                    request, _("While the experiment runs, visitors get its arms."), messages.WARNING
                )
        return self.back()


def _path_of_the_box() -> str:
    try:
        return reverse("recommender_app:view") if conf().DELIVERY == "script" else "/"
    except NoReverseMatch:
        return "/"
