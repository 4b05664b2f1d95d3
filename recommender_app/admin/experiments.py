import csv
import re
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import URLPattern
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.base import Section, may
from recommender_app.admin.strategies import objection_to_serving, offered_names
from recommender_app.conf import conf
from recommender_app.engine.strategies import BUILT_IN
from recommender_app.jobs import rollup
from recommender_app.models import Experiment, State, publish_change
from recommender_app.models.comparisons import NO_BOX
from recommender_app.reports.experiments import Report, days_of
from recommender_app.store.strategies import options_of

LETTERS = "ABCD"
OPTIONS = "".join(f"<p>{name}: {', '.join(options_of(name))}</p>" for name in BUILT_IN if options_of(name))


def arm_name(arm: str) -> str:
    return gettext("no box") if arm == NO_BOX else arm


def _arm_choices() -> list[tuple[str, str]]:
    return [("", "—"), *((name, arm_name(name)) for name in [*offered_names(), NO_BOX])]


class ArmsForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean(self) -> None:
        if State.read().experiment_id:
            raise forms.ValidationError(gettext("Another experiment is running. Stop that first."))
        self.instance.arms = [
            self._arm(letter) for letter in LETTERS if self.cleaned_data.get(f"arm_{letter}")
        ]
        if len(self.instance.arms) < 2:
            raise forms.ValidationError(gettext("An experiment needs two or more arms."))
        if set(self.instance.arms) == {NO_BOX}:
            raise forms.ValidationError(gettext("At least one arm needs a box."))

    def _arm(self, letter: str) -> str:
        name, options = self.cleaned_data[f"arm_{letter}"], self.cleaned_data.get(f"options_{letter}")
        if name == NO_BOX:
            return NO_BOX
        arm = f"{name}:{options}" if options else name
        if objection := objection_to_serving(arm):
            self.add_error(f"arm_{letter}", objection)
        return str(arm)


def _arm_fields() -> dict[str, forms.Field]:
    fields: dict[str, forms.Field] = {}
    for letter in LETTERS:
        example = forms.TextInput({"placeholder": "selection=greedy, delta_other=0.5", "class": "vTextField"})
        fields[f"arm_{letter}"] = forms.ChoiceField(label=letter, choices=_arm_choices, required=False)
        fields[f"options_{letter}"] = forms.CharField(
            label=_("Options"), required=False, max_length=500, widget=example
        )
    return fields


class ExperimentAdmin(Section):
    introduction = _(
        "Each session gets one arm at random, and keeps it. An experiment starts when you save it."
    )
    form = type("ExperimentForm", (ArmsForm,), _arm_fields())
    fieldsets = [
        (None, {"fields": ["name", *((f"arm_{letter}", f"options_{letter}") for letter in LETTERS)]}),
        (_("Options"), {"fields": [], "description": OPTIONS}),
    ]
    list_display = ["name", "arm_names", "started", "ended", "is_running"]

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("<int:pk>/stop/", self.stop, "change_experiment"),
            self.route("<int:pk>/export/", self.export, "view_experiment or change_experiment", "GET"),
            *super().get_urls(),
        ]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        arms = request.GET.getlist("arm")
        if len(arms) > len(LETTERS):
            self.message_user(request, gettext("An experiment has at most four arms."), messages.WARNING)
        if len(arms) < 2:
            arms = list(dict.fromkeys([State.read().strategy or conf().STRATEGY, *arms]))
        initial = {"name": " / ".join(arms[: len(LETTERS)])[:200] if len(arms) > 1 else ""}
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
            warning = gettext("No session takes part until the box is shown to everyone.")
            self.message_user(request, warning, messages.WARNING)

    def response_add(
        self, request: HttpRequest, obj: Experiment, post_url_continue: str | None = None
    ) -> HttpResponse:
        self.message_user(request, gettext("The experiment has started."))
        return self._to_report(obj.pk)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context |= {"show_save_and_add_another": False, "show_save_and_continue": False}
        return super().render_change_form(request, context, *args, **kwargs)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        if (experiment := self.get_object(request, object_id)) is None:
            return self.back()
        report = _fresh_report(experiment)
        arms = [(letter, arm_name(arm)) for letter, arm in zip(LETTERS, experiment.arms, strict=False)]
        leader, names = (
            experiment.arms[report.verdict.leader],
            [f"{letter} ({name})" for letter, name in arms],
        )
        return self.show(
            request,
            "experiment",
            title=experiment.name,
            original=experiment,
            report=report,
            arms=arms,
            leader=arm_name(leader),
            best_two=[names[report.verdict.leader], names[report.verdict.runner_up]],
            beaten=[names[arm] for arm in report.verdict.beaten],
            most_clicked="" if report.most_clicked is None else names[report.most_clicked],
            default="" if leader == NO_BOX else leader,
            introduction="",
        )

    def stop(self, request: HttpRequest, pk: int) -> HttpResponse:
        """Also makes its winner the default, if that was asked."""
        experiment, winner = get_object_or_404(Experiment, pk=pk), request.POST.get("strategy")
        if winner is not None and not (
            may(request, "change_overview") and winner in set(experiment.arms) - {NO_BOX}
        ):
            raise PermissionDenied
        with publish_change() as state:
            if state.experiment_id == pk:
                state.experiment = None
                Experiment.objects.filter(pk=pk).update(ended=timezone.now())
                self.log_change(request, experiment, gettext("Stopped."))
                if winner:
                    state.strategy = winner
                    self.log_setting(request, gettext("The default strategy is now %s.") % winner)
        return self._to_report(pk)

    def export(self, request: HttpRequest, pk: int) -> HttpResponse:
        report = _fresh_report(get_object_or_404(Experiment, pk=pk))
        disposition = {"Content-Disposition": f'attachment; filename="experiment-{pk}.csv"'}
        # The byte order mark tells a spreadsheet that this is UTF-8.
        response = HttpResponse("\ufeff", "text/csv; charset=utf-8", headers=disposition)
        writer = csv.writer(response)
        writer.writerow(
            ["experiment", "table", "measure", "arm", "strategy", "value", "test", "statistic", "p"]
        )
        for table, rows in {"table 4": report.table_4(), "all sessions": report.all_sessions()}.items():
            for row in rows:
                for letter, arm, cell in zip(LETTERS, report.experiment.arms, row.cells, strict=False):
                    names = map(_as_text, [report.experiment.name, table, str(row.label), letter, arm])
                    writer.writerow(
                        [*names, cell.value, *((row.test, *cell.test) if cell.test else [""] * 3)]
                    )
        return response

    @admin.display(description=_("arms"))
    def arm_names(self, experiment: Experiment) -> str:
        return " / ".join(map(arm_name, experiment.arms))

    @admin.display(description=_("running"), boolean=True)
    def is_running(self, experiment: Experiment) -> bool:
        return not experiment.ended

    def _to_report(self, pk: int) -> HttpResponse:
        return HttpResponseRedirect(self.url("experiment_change", pk))


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, also after a semicolon in some locales."""
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])", r"\1'", cell)


def _fresh_report(experiment: Experiment) -> Report:
    rollup.catch_up(days_of(experiment)[0])
    return Report.of(experiment)
