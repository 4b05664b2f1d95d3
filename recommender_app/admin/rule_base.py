"""What the screens of all rules share."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.lists import EditorsSection, cell
from recommender_app.catalogue.addresses import readable
from recommender_app.editing import changes, dates
from recommender_app.models import Page, Pin, Push
from recommender_app.reports.pages import PageFacts

HEAVY = ("text", "links", "menu_links", "reading")


class RuleAdmin(EditorsSection):
    change_form_template = "admin/recommender_app/rule.html"
    list_per_page = 50
    stored_fields: list[str]  # for those who may only look

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        is_looking = obj and not self.has_change_permission(request, obj)
        return self.stored_fields if is_looking else self.form._meta.fields

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        if obj and not self.has_change_permission(request, obj):
            kwargs["form"] = forms.ModelForm
        return super().get_form(request, obj, change, **kwargs)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        """Django would put any text of the address in any field, and fail on it."""
        page = request.GET.get("page", "")
        return {"page": page} if page.isdecimal() and len(page) < 10 else {}

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing, facts = super().get_changelist_instance(request), PageFacts()
        for rule in listing.result_list:
            rule.facts, rule.may_change = facts, self.has_change_permission(request, rule)
        return listing

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        changes.save_once(obj)


class DatedAdmin(RuleAdmin):
    """For pushes and pins."""

    autocomplete_fields = ["page"]
    search_fields = ["page__title", "page__own_title", "page__path"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rules: QuerySet[Any] = super().get_queryset(request)
        return rules.select_related("page").defer(*(f"page__{name}" for name in HEAVY))

    def get_urls(self) -> list[URLPattern]:
        return [self.route("<int:pk>/end/", self.end, f"change_{self.opts.model_name}"), *super().get_urls()]

    def end(self, request: HttpRequest, pk: int) -> HttpResponse:
        changes.end_now(rule := get_object_or_404(self.get_queryset(request), pk=pk))
        self.log_change(request, rule, gettext("Ended"))
        self.message_user(request, gettext("It has ended for “%s”.") % rule.page.name)
        return self.back()

    @admin.display(description=_("active"), ordering="starts")
    def standing(self, rule: Any) -> str:
        tint = "done" if rule.is_active(timezone.now()) else ""
        return format_html('<span class="kijk-badge {}">{}</span>', tint, dates.standing(rule))

    @admin.display(description=_("until"), ordering="ends")
    def until(self, rule: Push | Pin) -> str:
        return cell(_("until"), dates.until(rule))

    @admin.display(description="")
    def ending(self, rule: Any) -> str:
        if not rule.may_change or rule.has_ended(timezone.now()):
            return ""
        address = self.url(f"{self.opts.model_name}_end", rule.pk)
        return format_html('<button class="button" formaction="{}">{}</button>', address, _("End now"))


def named(page: Page, obstacle: str = "") -> str:
    markup = '{}<span class="kijk-address">{}</span>'
    if obstacle:
        markup += '<span class="kijk-obstacle">{}</span>'
    return format_html(markup, page.name, readable(page.path), obstacle)
