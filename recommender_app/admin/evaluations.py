from datetime import datetime
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.base import Section, may
from recommender_app.admin.lists import with_figures
from recommender_app.admin.missing_links import links_of_test
from recommender_app.admin.strategies import current_default
from recommender_app.engine.evaluation.standing import standing
from recommender_app.jobs.runner.launch import launch
from recommender_app.models import Evaluation, Job
from recommender_app.reports.evaluations import conclusion
from recommender_app.store.strategy_words import strategy_words
from recommender_app.templatetags.recommender_admin import number, percent

PARTS = {"all": _("All steps"), "landing": _("Landing pages"), "later": _("Later steps")}


class EvaluationAdmin(Section):
    introduction = _(
        "An offline test replays past visits, to see which strategy would have offered the pages that "
        "visitors went on to read. Visitors notice nothing of it."
    )
    list_display = ["created", "best", "hit_rate", "sessions"]
    change_list_template = "admin/recommender_app/evaluations.html"

    def get_urls(self) -> list[URLPattern]:
        return [self.route("start/", self.start, "add_job"), *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Evaluation]:
        return with_figures(
            request,
            super().get_queryset(request),
            hit=lambda test: _hit_rate(test) or 0,
            replayed=lambda test: test.result["test_sessions"],
        )

    def has_view_permission(self, request: HttpRequest, obj: object = None) -> bool:
        """Whoever may start a test may see its result."""
        return may(request, "view_evaluation") or may(request, "add_job")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        latest = Evaluation.objects.order_by("pk").last()
        last_job = Job.objects.filter(kind=Job.Kind.EVALUATE).order_by("pk").last()
        context = {
            "latest": latest,
            "conclusion": latest and conclusion(latest.result["rows"], current_default()),
            "has_failed": last_job and last_job.status == Job.Status.FAILED,
            "running": Job.under_way(),
        }
        return super().changelist_view(request, context | (extra_context or {}))

    def start(self, request: HttpRequest) -> HttpResponse:
        self.log_addition(request, launch(Job.Kind.EVALUATE), [{"added": {}}])
        return self.back()

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        test = self.get_object(request, object_id)
        if test is None:
            return self.back()
        part = next((name for name in PARTS if name == request.GET.get("part")), "all")
        rows = [row | {"measures": row[part], "standing": standing(row)} for row in test.result["rows"]]
        has_sizes, default = len({row["size"] for row in rows}) > 1, current_default()
        chart = [
            {"name": _short(row["strategy"]) + (f" ({row['size']})" if has_sizes else ""), **row["measures"]}
            for row in rows
        ]
        return self.show(
            request,
            "evaluation",
            title=gettext("Offline test %d") % test.pk,
            original=test,
            result=test.result,
            conclusion=conclusion(rows, default),
            default=default,
            split=datetime.fromisoformat(test.result["split"]),
            part=part,
            parts=PARTS,
            rows=rows,
            has_sizes=has_sizes,
            chart=chart,
            links=links_of_test(test.result["missing_links"]),
            introduction="",
        )

    @admin.display(description=_("best strategy"))
    def best(self, test: Evaluation) -> str:
        if best := _best_row(test):
            return strategy_words(best["strategy"]).name
        return gettext("none had useful tips") if test.result["rows"] else gettext("too little data")

    @admin.display(description=_("useful boxes"), ordering="hit")
    def hit_rate(self, test: Evaluation) -> str:
        return percent(_hit_rate(test))

    @admin.display(description=_("visits replayed"), ordering="replayed")
    def sessions(self, test: Evaluation) -> str:
        return number(test.result["test_sessions"])


def _best_row(test: Evaluation) -> dict[str, Any] | None:
    return conclusion(test.result["rows"], default="").best


def _hit_rate(test: Evaluation) -> float | None:
    return best["all"]["hit"]["value"] if (best := _best_row(test)) else None


def _short(name: str) -> str:
    """A chart's axis has room for the options' values only."""
    base, _, options = name.partition(":")
    values = (one.partition("=")[2] for one in options.split(","))
    return " ".join([strategy_words(base).name, *values]).strip()
