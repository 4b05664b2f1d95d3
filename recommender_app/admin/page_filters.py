"""The filters beside the list of pages."""

from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from recommender_app.models import Page
from recommender_app.reports.pages import PageFacts

MOST_VALUES = 30


class BlockedFilter(admin.SimpleListFilter):
    title = _("blocked")
    parameter_name = "blocked"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("yes", _("Yes")), ("no", _("No"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Page]) -> QuerySet[Page]:
        if not self.value():
            return queryset
        blocked = PageFacts().blocked()
        return queryset.filter(blocked if self.value() == "yes" else ~blocked)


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
