from datetime import timedelta

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import URLPattern
from django.utils import timezone
from django.utils.translation import gettext

from recommender_app.admin.base import Screen, may
from recommender_app.admin.job_forms import EvaluateForm, ImportForm
from recommender_app.jobs.runner.launch import launch, uses_celery
from recommender_app.models import Build, Harm, Hold, Job, PastImport, State, publish_change
from recommender_app.reports.health import held_crawls
from recommender_app.store import builds
from recommender_app.store.days import day_of
from recommender_app.store.strategies import in_use
from recommender_app.store.strategy_words import strategy_words

HISTORY = 30
JUST_NOW = timedelta(minutes=5)
IMPORTS = 20
MAY_FOLLOW = "view_job or add_job or view_overview or change_overview or view_sitemap or view_evaluation"


class JobAdmin(Screen):
    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("start/", self.start, "add_job"),
            self.route("undo/<int:import_id>/", self.undo, "add_job"),
            self.route("progress/", self.progress, MAY_FOLLOW, "GET"),
            self.route("put-live/<int:build_id>/", self.put_live, "change_overview"),
            self.route("release/", self.release, "change_overview"),
            self.route("accept/<int:hold_id>/", self.accept, "change_page"),
            *super().get_urls(),
        ]

    def has_view_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return may(request, "view_job") or may(request, "add_job")

    def screen(self, request: HttpRequest, **forms: forms.Form) -> HttpResponse:
        jobs = Job.objects.order_by("-pk")
        return self.show(
            request,
            "jobs",
            jobs=jobs[:HISTORY],
            latest=jobs.filter(finished__gt=timezone.now() - JUST_NOW).order_by("finished").last(),
            holds=held_crawls(),
            running=Job.under_way(),
            imports=[
                (one, day_of(one.oldest), day_of(one.newest))
                for one in PastImport.objects.order_by("-pk")[:IMPORTS]
            ],
            builds=Build.objects.defer("missing_links").order_by("-pk"),
            state=State.read(),
            uses_celery=uses_celery(),
            **{"import_form": ImportForm(), "evaluate_form": EvaluateForm()} | forms,
        )

    def start(self, request: HttpRequest) -> HttpResponse:
        kind, options, files = request.POST.get("kind", ""), {}, []
        if kind not in Job.Kind.values:
            return HttpResponseBadRequest()
        if kind == Job.Kind.IMPORT:
            if not (upload := ImportForm(request.POST, request.FILES)).is_valid():
                return self.screen(request, import_form=upload)
            options = {name: value for name, value in upload.cleaned_data.items() if value}
            files, options["needs_views"] = options.pop("logs"), True
        elif kind == Job.Kind.EVALUATE:
            if not (test := EvaluateForm(request.POST)).is_valid():
                return self.screen(request, evaluate_form=test)
            options = test.options()
        self.log_addition(request, launch(kind, options, files), [{"added": {}}])
        return self._back_from(request)

    def undo(self, request: HttpRequest, import_id: int) -> HttpResponse:
        self.log_addition(request, launch(Job.Kind.IMPORT, {"undo": import_id}), [{"added": {}}])
        return self.back()

    def progress(self, request: HttpRequest) -> HttpResponse:
        """What a screen asks for while a job runs, which is less work than the screen itself."""
        return TemplateResponse(
            request, "admin/recommender_app/parts/running.html", {"running": Job.under_way()}
        )

    def accept(self, request: HttpRequest, hold_id: int) -> HttpResponse:
        # A later crawl may have found something else than the editor has read.
        harm = request.POST.get("harm")
        if harm in Harm.values and Hold.objects.filter(pk=hold_id, harm=harm).update(is_accepted=True):
            self.log_setting(request, gettext("The change is accepted. The next crawl applies it."))
            launch(Job.Kind.CRAWL)
        else:
            warning = gettext("A later crawl has found something else, so nothing was accepted.")
            self.message_user(request, warning, messages.WARNING)
        return self._back_from(request)

    def put_live(self, request: HttpRequest, build_id: int) -> HttpResponse:
        build = get_object_or_404(Build, pk=build_id)
        if objection := _objection_to(build):
            self.message_user(request, objection, messages.ERROR)
        else:
            is_earlier = Build.objects.filter(pk__gt=build.pk).exists()
            builds.put_live(build, hold=is_earlier)
            text = (
                gettext("Model %d is live until you release it.")
                if is_earlier
                else gettext("Model %d is live.")
            )
            self.log_setting(request, text % build.pk)
        return self.back()

    def release(self, request: HttpRequest) -> HttpResponse:
        with publish_change() as state:
            was_held, state.holds_model = state.holds_model, False
        newest = builds.newest_sound()
        if was_held and newest and newest.pk > (state.live_id or 0) and not _objection_to(newest):
            builds.put_live(newest)
            self.log_setting(request, gettext("Model %d is live.") % newest.pk)
        else:
            self.log_setting(
                request, gettext("No model is held now. The next rebuild replaces the live one.")
            )
        return self._back_from(request)

    def _back_from(self, request: HttpRequest) -> HttpResponse:
        return self.back("overview_changelist" if "from_overview" in request.POST else "")


def _objection_to(build: Build) -> str:
    # Imported here, since it brings in SciPy, and every web worker loads the admin.
    from recommender_app.jobs.rebuild.gate import has_excluded_pages

    unusable = gettext("That model is damaged, or holds pages that the EXCLUDE setting now leaves out.")
    try:
        model = builds.load(build)
    except (ValueError, OSError):
        return unusable
    for strategy in in_use(State.read()):
        if not strategy.is_ready(model):
            return (
                gettext("That model was not fitted for the %s strategy.") % strategy_words(strategy.name).name
            )
    return unusable if has_excluded_pages(model) else ""
