from datetime import datetime
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.base import Section
from recommender_app.models import Evaluation
from recommender_app.templatetags.recommender_admin import percent

PARTS = {"all": _("All steps"), "landing": _("Landing pages"), "later": _("Later steps")}


class EvaluationAdmin(Section):
    introduction = _("How strategies would have done on past sessions. Start a test under Jobs.")
    list_display = ["created", "best", "hit_rate", "sessions"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        test = self.get_object(request, object_id)
        if test is None:
            return self.back()
        part = next((name for name in PARTS if name == request.GET.get("part")), "all")
        rows = [row | {"measures": row[part]} for row in test.result["rows"]]
        has_sizes = len({row["size"] for row in rows}) > 1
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
            split=datetime.fromisoformat(test.result["split"]),
            part=part,
            parts=PARTS,
            rows=rows,
            chart=chart,
            introduction="",
        )

    @admin.display(description=_("best strategy"))
    def best(self, test: Evaluation) -> str:
        return str(test.result["rows"][0]["strategy"]) if test.result["rows"] else gettext("too little data")

    @admin.display(description=_("hit rate"))
    def hit_rate(self, test: Evaluation) -> str:
        return percent(test.result["rows"][0]["all"]["hit"]["value"] if test.result["rows"] else None)

    @admin.display(description=_("sessions replayed"))
    def sessions(self, test: Evaluation) -> int:
        return int(test.result["test_sessions"])


def _short(name: str) -> str:
    """A chart's axis has room for the options' values only."""
    base, _, options = name.partition(":")
    return " ".join([base.rpartition(".")[2], *(one.partition("=")[2] for one in options.split(","))]).strip()
