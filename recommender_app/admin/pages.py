from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.base import Section, may
from recommender_app.admin.page_filters import (
    LanguageFilter,
    PushedFilter,
    SectionFilter,
    SiteFilter,
    TopFilter,
)
from recommender_app.catalogue.addresses import parse, readable
from recommender_app.catalogue.withdrawal import set_withdrawn
from recommender_app.jobs import rollup
from recommender_app.models import Page, Push, Status, publish_change
from recommender_app.reports.explaining import Explanation, explain, looks_like_address
from recommender_app.reports.pages import PageFacts
from recommender_app.reports.pushes import forecaster
from recommender_app.serving.recommend import current_snapshot
from recommender_app.templatetags.recommender_admin import number

MOST_FORECASTS = 3  # each takes seconds


def explanation_for(request: HttpRequest) -> Explanation | None:
    """Of an address that is pasted in a search field."""
    query = request.GET.get("q", "")
    return explain(query) if looks_like_address(query) else None


class PageAdmin(Section):
    introduction = _(
        "The catalogue, filled by the crawl under Jobs. The figures are of the last 30 days with views."
    )
    change_form_template = "admin/recommender_app/page.html"
    list_display = ["name", "views", "shown", "clicks", "initial_interest"]
    list_filter = [
        TopFilter,
        "status",
        "withdrawn",
        "unfit",
        PushedFilter,
        SectionFilter,
        LanguageFilter,
        SiteFilter,
    ]
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    search_fields = ["title", "path"]
    search_help_text = _("Search by title, or paste any address to see why it is or is not a tip.")
    actions = ["push", "withdraw", "restore"]
    readonly_fields = [
        "title",
        "address",
        "site",
        "section",
        "language",
        "status",
        "unfit",
        "alias_of",
        "opening",
    ]
    fields = ["withdrawn", "may_be_tip", *readonly_fields]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Page]:
        pages: QuerySet[Page] = super().get_queryset(request)
        return pages.exclude(path="").defer("text", "links", "menu_links", "reading")

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        return [] if "top" in request.GET else ["pk"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Page], search_term: str
    ) -> tuple[QuerySet[Page], bool]:
        address = parse(search_term)
        if "field_name" in request.GET:  # a form's autocomplete
            queryset = queryset.filter(status=Status.PUBLIC)
        return super().get_search_results(request, queryset, address.path if address else search_term)

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        explanation = explanation_for(request) if self.has_view_or_change_permission(request) else None
        return super().changelist_view(request, {"explanation": explanation} | (extra_context or {}))

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "may_be_tip":
            choices = [("unknown", _("Decide automatically")), ("true", _("Yes")), ("false", _("No"))]
            kwargs["widget"] = widget = forms.NullBooleanSelect()
            widget.choices = choices
            kwargs["help_text"] = _(
                "The crawl keeps forms, baskets and the like out of boxes. You can overrule it."
            )
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        rollup.catch_up_latest()  # for the columns, and for TopFilter
        listing, facts = super().get_changelist_instance(request), PageFacts()
        for page in listing.result_list:
            page.facts = facts.of(page)
        return listing

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        rollup.catch_up_latest()
        page, facts = context["original"], PageFacts()
        context |= {
            "title": page.title or readable(page.path),
            "subtitle": None,
            "facts": facts.of(page),
            "limit": facts.limit_on(page),
            "nearest": facts.nearest(page),
        }
        return super().render_change_form(
            request, context | {"push": Push.objects.filter(page=page).first()}, *args, **kwargs
        )

    def has_view_permission(self, request: HttpRequest, obj: Page | None = None) -> bool:
        """Whoever may make a rule must be able to find its page."""
        rules = (f"{verb}_{rule}" for verb in ("add", "change") for rule in ("push", "pin", "related"))
        return super().has_view_permission(request, obj) or any(may(request, rule) for rule in rules)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_push_permission(self, request: HttpRequest) -> bool:
        return may(request, "add_push")

    def save_model(self, request: HttpRequest, obj: Page, form: Any, change: bool) -> None:
        # The other fields are the crawl's, which may have changed them since the form was opened.
        if "withdrawn" in form.changed_data:
            set_withdrawn(Page.objects.filter(pk=obj.pk), obj.withdrawn)
        if "may_be_tip" in form.changed_data:
            with publish_change() as state:
                Page.objects.filter(pk=obj.pk).update(may_be_tip=obj.may_be_tip, version=state.version)

    @admin.display(description=_("title"), ordering="title")
    def name(self, page: Any) -> str:
        markup = '{}<span class="kijk-address">{}</span>'
        if page.facts.left_out:
            markup += '<span class="kijk-badge failed">{}</span>'
        return format_html(markup, page.title, readable(page.path), page.facts.left_out)

    @admin.display(description=_("address"), ordering="path")
    def address(self, page: Page) -> str:
        return readable(page.path)

    @admin.display(description=_("text"))
    def opening(self, page: Page) -> str:
        return Truncator(page.text).chars(400)

    @admin.display(description=_("views"))
    def views(self, page: Any) -> str:
        return number(page.facts.views)

    @admin.display(description=_("shown"))
    def shown(self, page: Any) -> str:
        return number(page.facts.shown)

    @admin.display(description=_("clicked"))
    def clicks(self, page: Any) -> str:
        return number(page.facts.clicks)

    @admin.display(description=_("initial interest"))
    def initial_interest(self, page: Any) -> str:
        return number(page.facts.initial_interest, 4)

    @admin.action(description=_("Push the selected pages"), permissions=["push"])
    def push(self, request: HttpRequest, pages: QuerySet[Page]) -> None:
        unpushed, facts = list(pages.filter(push=None, status=Status.PUBLIC)), PageFacts()
        has_pushes = pages.filter(push__isnull=False).exists()
        for page in unpushed:
            push = Push(page=page)
            if len(unpushed) <= MOST_FORECASTS and (forecasts := forecaster(current_snapshot(), page.pk)):
                push.forecast = forecasts.at(push.strength).share
            push.save()
            self.log_addition(request, push, [{"added": {}}])
        count = len(unpushed)
        self.message_user(request, ngettext("%d page was pushed.", "%d pages were pushed.", count) % count)
        if has_pushes:
            self.message_user(
                request, gettext("A page that has a push keeps it. Change it under Pushes."), messages.WARNING
            )
        if any(facts.left_out(page) for page in unpushed):
            warning = gettext("A page that is blocked, or newer than the model, is not a tip for now.")
            self.message_user(request, warning, messages.WARNING)

    @admin.action(description=_("Block the selected pages"), permissions=["change"])
    def withdraw(self, request: HttpRequest, pages: QuerySet[Page]) -> None:
        count = self._set_withdrawn(request, pages, True)
        self.message_user(request, ngettext("%d page was blocked.", "%d pages were blocked.", count) % count)

    @admin.action(description=_("Unblock the selected pages"), permissions=["change"])
    def restore(self, request: HttpRequest, pages: QuerySet[Page]) -> None:
        count = self._set_withdrawn(request, pages, False)
        self.message_user(
            request, ngettext("%d page was unblocked.", "%d pages were unblocked.", count) % count
        )

    def _set_withdrawn(self, request: HttpRequest, pages: QuerySet[Page], withdrawn: bool) -> int:
        changing = list(pages.exclude(withdrawn=withdrawn))
        set_withdrawn(pages, withdrawn)
        for page in changing:
            self.log_change(request, page, gettext("Blocked.") if withdrawn else gettext("Unblocked."))
        return len(changing)
