"""Pins, blocks and related pages."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.lists import cell, with_figures
from recommender_app.admin.rule_base import HEAVY, DatedAdmin, RuleAdmin, named
from recommender_app.editing.forms import BlockForm, PinForm, RelatedForm, hint_for
from recommender_app.editing.page_screen import hint
from recommender_app.editing.rule_form import place_name
from recommender_app.models import Block, Page, Pin, Related, database
from recommender_app.reports import obstacles
from recommender_app.reports.pages import NAMING, PageFacts
from recommender_app.reports.sections import size_of
from recommender_app.templatetags.recommender_admin import number

LISTED_PAGES = 50


class PatternAdmin(RuleAdmin):
    def get_urls(self) -> list[URLPattern]:
        name = self.opts.model_name
        return [self.route("reach/", self.reach, f"add_{name} or change_{name}"), *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rules, facts = super().get_queryset(request), PageFacts()
        return with_figures(request, rules, size=lambda rule: size_of(facts.loaded, rule.pattern))

    def reach(self, request: HttpRequest) -> HttpResponse:
        form: Any = self.form(request.POST)
        return hint(request, "reach", reach=hint_for(form))

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context["hint_url"] = self.url(f"{self.opts.model_name}_reach")
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.display(description=_("where"), ordering="pattern")
    def place(self, rule: Block | Pin) -> str:
        return place_name(rule.pattern)

    @admin.display(description=_("pages"), ordering="size")
    def matches(self, rule: Any) -> str:
        return cell(_("pages"), number(size_of(rule.facts.loaded, rule.pattern)))


class PinAdmin(PatternAdmin, DatedAdmin):
    introduction = _(
        "A pinned page comes first in the box, unless the visitor has seen it or the page links to it."
    )
    form = PinForm
    stored_fields = ["page", "pattern", "starts", "ends"]
    list_display = ["name", "standing", "until", "place", "matches", "ending"]

    @admin.display(description=_("page"), ordering="page__title")
    def name(self, pin: Any) -> str:
        return named(pin.page, obstacles.to_pin(pin.facts, pin.page, pin.pattern))


class BlockAdmin(PatternAdmin):
    introduction = _("A blocked page is never a tip. It still shows a box of its own.")
    form = BlockForm
    stored_fields = ["pattern"]
    list_display = ["place", "matches"]

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        pages = Page.objects.using(database()).filter(withdrawn=True, alias_of=None).exclude(path="")
        context = {"blocked_pages": pages.only(*NAMING).order_by("pk")[:LISTED_PAGES], "blocked": pages}
        return super().changelist_view(request, context | (extra_context or {}))


class RelatedAdmin(RuleAdmin):
    introduction = _("A related page comes first in the box of the page that you choose it for.")
    form = RelatedForm
    stored_fields = ["page", "target"]
    list_display = ["source", "tip"]
    autocomplete_fields = ["page", "target"]
    search_fields = ["page__title", "page__path", "target__title", "target__path"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Related]:
        rules: QuerySet[Related] = super().get_queryset(request)
        heavy = (f"{page}__{name}" for page in ("page", "target") for name in HEAVY)
        return rules.select_related("page", "target").defer(*heavy)

    @admin.display(description=_("on the page"), ordering="page__title")
    def source(self, rule: Related) -> str:
        return named(rule.page)

    @admin.display(description=_("suggest"), ordering="target__title")
    def tip(self, rule: Any) -> str:
        page, target = (one.alias_of or one for one in (rule.page, rule.target))
        return cell(_("suggest"), named(target, obstacles.to_relating(rule.facts, page, target)))
