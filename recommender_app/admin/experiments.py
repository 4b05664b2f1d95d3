from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import URLPattern
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.base import Section, may
from recommender_app.admin.experiment_form import ExperimentForm, fieldsets
from recommender_app.admin.strategies import current_default, objection_to_serving
from recommender_app.jobs import rollup
from recommender_app.models import Experiment, Related, State, publish_change
from recommender_app.models.comparisons import NO_BOX
from recommender_app.reports.experiment_answers import LETTERS, Answers
from recommender_app.reports.experiment_export import as_csv
from recommender_app.reports.experiments import Report, days_of
from recommender_app.store.strategy_words import strategy_words

READERS = ("view_experiment", "change_experiment", "add_experiment")


class ExperimentAdmin(Section):
    introduction = _(
        "An experiment shows which strategy works best with real visitors. It divides them into groups by "
        "lot, and gives each group its own strategy. It starts when you save it."
    )
    form = ExperimentForm
    list_display = ["name", "strategies", "started", "ended_or_running"]
    change_list_template = "admin/recommender_app/experiments.html"

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("<int:pk>/confirm/", self.confirm, "change_experiment", "GET"),
            self.route("<int:pk>/stop/", self.stop, "change_experiment"),
            self.route("<int:pk>/export/", self.export, " or ".join(READERS), "GET"),
            *super().get_urls(),
        ]

    def has_view_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return any(may(request, permission) for permission in READERS)

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        running = {"experiment": State.read().experiment}
        return super().changelist_view(request, running | (extra_context or {}))

    def get_fieldsets(self, request: HttpRequest, obj: Experiment | None = None) -> list[Any]:
        return fieldsets(has_options=any(":" in arm for arm in request.GET.getlist("arm")))

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        arms = list(dict.fromkeys(request.GET.getlist("arm")))
        if len(arms) > len(LETTERS):
            self.message_user(request, gettext("An experiment has at most four groups."), messages.WARNING)
        if len(arms) < 2:
            arms = list(dict.fromkeys([current_default(), *arms]))
        initial = {"name": _names(arms[: len(LETTERS)])[:200] if len(arms) > 1 else ""}
        for letter, arm in zip(LETTERS, arms, strict=False):
            initial[f"arm_{letter}"], _, initial[f"options_{letter}"] = arm.partition(":")
        return initial

    def save_model(self, request: HttpRequest, obj: Experiment, form: Any, change: bool) -> None:
        with publish_change() as state:
            # One that started in the same moment gives way.
            Experiment.objects.filter(ended=None).update(ended=timezone.now())
            obj.save()
            state.experiment = obj
        if state.audience != State.Audience.EVERYONE:
            warning = gettext("No visitor takes part until the box is shown to everyone.")
            self.message_user(request, warning, messages.WARNING)
        if "manual" in obj.arms and not Related.objects.exists():
            warning = gettext("There are no related pages yet, so “%s” has little or nothing to show.")
            self.message_user(request, warning % _names(["manual"]), messages.WARNING)

    def response_add(
        self, request: HttpRequest, obj: Experiment, post_url_continue: str | None = None
    ) -> HttpResponse:
        self.message_user(request, gettext("The experiment has started."))
        return self._to_report(obj.pk)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context |= {"show_save_and_add_another": False, "show_save_and_continue": False}
        context["title"] = gettext("Start an experiment")
        return super().render_change_form(request, context, *args, **kwargs)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        if (experiment := self.get_object(request, object_id)) is None:
            return self.back()
        report = _fresh_report(experiment)
        answers = Answers(report)
        winner = "" if answers.winner is None else experiment.arms[answers.winner]
        return self.show(
            request,
            "experiment",
            title=experiment.name,
            original=experiment,
            report=report,
            answers=answers,
            winner=winner,
            is_adopted=bool(experiment.ended) and winner == _what_visitors_get(),
            introduction="",
        )

    def confirm(self, request: HttpRequest, pk: int) -> HttpResponse:
        experiment = get_object_or_404(Experiment, pk=pk)
        winner = _arm_to_adopt(request, experiment, request.GET.get("strategy"))
        if experiment.ended and not winner:
            self._say_it_was_stopped(request)
            return self._to_report(pk)
        return self.show(
            request,
            "experiment_stop",
            title=experiment.name,
            original=experiment,
            winner=winner,
            afterwards=winner or _what_visitors_get(),
            is_open=Answers(_fresh_report(experiment)).outcome == "open",
            introduction="",
        )

    def stop(self, request: HttpRequest, pk: int) -> HttpResponse:
        """Also adopts one of its arms, if that was asked."""
        experiment = get_object_or_404(Experiment, pk=pk)
        winner = _arm_to_adopt(request, experiment, request.POST.get("strategy"))
        if winner not in ("", NO_BOX) and (objection := objection_to_serving(winner)):
            self.message_user(request, objection, messages.ERROR)
            return self._to_report(pk)
        with publish_change() as state:
            if state.experiment_id == pk:
                state.experiment = None
            if Experiment.objects.filter(pk=pk, ended=None).update(ended=timezone.now()):
                self.log_change(request, experiment, gettext("Stopped."))
                self.message_user(request, gettext("The experiment has stopped. Its results stay here."))
            elif "was_stopped" not in request.POST:
                self._say_it_was_stopped(request)
            if winner:
                self._adopt(request, state, winner)
        return self._to_report(pk)

    def export(self, request: HttpRequest, pk: int) -> HttpResponse:
        text = as_csv(_fresh_report(get_object_or_404(Experiment, pk=pk)))
        disposition = {"Content-Disposition": f'attachment; filename="experiment-{pk}.csv"'}
        return HttpResponse(text, "text/csv; charset=utf-8", headers=disposition)

    @admin.display(description=_("strategies"))
    def strategies(self, experiment: Experiment) -> str:
        return _names(experiment.arms)

    @admin.display(description=_("ended"), ordering="ended")
    def ended_or_running(self, experiment: Experiment) -> object:
        return experiment.ended or gettext("still running")

    def _adopt(self, request: HttpRequest, state: State, arm: str) -> None:
        if arm == NO_BOX:
            state.audience = State.Audience.NOBODY
            self.log_setting(request, gettext("The box is off. You can turn it on again on the overview."))
        else:
            state.strategy = arm
            self.log_setting(request, gettext("The default strategy is now %s.") % _names([arm]))
        if state.experiment_id:
            warning = gettext("Another experiment is running, so this takes full effect when that stops.")
            self.message_user(request, warning, messages.WARNING)

    def _say_it_was_stopped(self, request: HttpRequest) -> None:
        text = gettext("This experiment had already been stopped, in another tab or by someone else.")
        self.message_user(request, text, messages.WARNING)

    def _to_report(self, pk: int) -> HttpResponse:
        return HttpResponseRedirect(self.url("experiment_change", pk))


def _names(arms: list[str]) -> str:
    return " / ".join(strategy_words(arm).name for arm in arms)


def _what_visitors_get() -> str:
    return NO_BOX if State.read().audience == State.Audience.NOBODY else current_default()


def _arm_to_adopt(request: HttpRequest, experiment: Experiment, asked: str | None) -> str:
    if asked is not None and not (may(request, "change_overview") and asked in experiment.arms):
        raise PermissionDenied
    return asked or ""


def _fresh_report(experiment: Experiment) -> Report:
    rollup.catch_up(days_of(experiment)[0])
    return Report.of(experiment)
