"""Lists that sort by every figure, and keep all of their columns in view on a phone."""

from collections.abc import Callable
from typing import Any

from django.contrib.admin.views.main import ORDER_VAR
from django.db.models import Case, QuerySet, Value, When
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import capfirst

from recommender_app.admin.base import Section

MOST_SORTED = 200  # the newest rows. Any others count as 0


class EditorsSection(Section):
    change_list_template = "admin/recommender_app/editors_list.html"

    class Media:
        css = {"all": ["recommender_app/admin/editing.css"]}
        js = ["recommender_app/admin/editing.js"]


def cell(label: Any, value: Any) -> str:
    """The label shows where the columns are stacked."""
    return format_html('<span class="kijk-label">{}</span> {}', capfirst(label), value)


def with_figures(
    request: HttpRequest, rows: QuerySet[Any], **figures: Callable[[Any], float]
) -> QuerySet[Any]:
    """Lets the database sort a short list by figures that only Python knows."""
    newest = list(rows.order_by("-pk")[:MOST_SORTED]) if ORDER_VAR in request.GET else []
    for name, figure in figures.items():
        cases = [When(pk=row.pk, then=Value(float(figure(row)))) for row in newest]
        rows = rows.annotate(**{name: Case(*cases, default=Value(0.0))})
    return rows
