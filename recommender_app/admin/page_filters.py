"""The filters beside the list of pages."""

from typing import Any

from django.contrib import admin
from django.db.models import Case, Count, QuerySet, When
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from recommender_app.models import Page
from recommender_app.reports.traffic import Traffic, top

TOP = 100
MOST_VALUES = 30


class TopFilter(admin.SimpleListFilter):
    title = _("top 100 of the last 30 days")
    parameter_name = "top"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("views", _("most viewed")), ("shown", _("most shown")), ("clicks", _("most clicked"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Page]) -> QuerySet[Page]:
        if (figure := self.value()) not in ("views", "shown", "clicks"):
            return queryset
        ids = top(Traffic.latest().by_page[figure], TOP)
        places = Case(*(When(pk=page, then=place) for place, page in enumerate(ids)), default=TOP)
        return queryset.filter(pk__in=ids).order_by(places)


class PushedFilter(admin.SimpleListFilter):
    title = _("pushed")
    parameter_name = "pushed"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("yes", _("Yes")), ("no", _("No"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Page]) -> QuerySet[Page]:
        return queryset.filter(push__isnull=self.value() == "no") if self.value() else queryset


class ValueFilter(admin.SimpleListFilter):
    """A field's commonest values, read from its index. Django's own filter reads every page."""

    parameter_name: str

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        field = self.parameter_name
        values = Page.objects.exclude(**{field: ""}).values_list(field).annotate(size=Count("pk"))
        commonest = {value for value, _ in values.order_by("-size")[:MOST_VALUES]}
        choices = sorted(filter(None, commonest | {self.value()}))
        return [(value, value) for value in choices] if self.value() or len(choices) > 1 else []

    def queryset(self, request: HttpRequest, queryset: QuerySet[Page]) -> QuerySet[Page]:
        return queryset.filter(**{self.parameter_name: self.value()}) if self.value() else queryset


class SectionFilter(ValueFilter):
    title, parameter_name = _("section"), "section"


class LanguageFilter(ValueFilter):
    title, parameter_name = _("language"), "language"


class SiteFilter(ValueFilter):
    title, parameter_name = _("site"), "site"
