from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import PermissionDenied
from django.db.models import F, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.base import may
from recommender_app.admin.lists import EditorsSection, cell
from recommender_app.admin.page_filters import (
    BlockedFilter,
    LanguageFilter,
    PushedFilter,
    SectionFilter,
    SiteFilter,
)
from recommender_app.catalogue.addresses import parse, readable
from recommender_app.catalogue.withdrawal import set_withdrawn
from recommender_app.editing import changes
from recommender_app.editing.page_screen import SEEING, PageScreen
from recommender_app.jobs import rollup
from recommender_app.models import Page, Status
from recommender_app.reports.explaining import Explanation, explain, looks_like_address
from recommender_app.reports.pages import PageFacts, with_own_title
from recommender_app.templatetags.recommender_admin import number, per, percent

FIGURES = ("views", "shown", "clicks", "click_rate")
MOST_WARNINGS = 3


def explanation_for(request: HttpRequest) -> Explanation | None:
    """Of an address that is pasted in a search field."""
    query = request.GET.get("q", "")
    return explain(query) if looks_like_address(query) else None


class PageList(ChangeList):
    """The figures are in the roll-ups and not in the table of pages, so the database cannot sort by them."""

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        facts, order = PageFacts(), str(self.queryset.query.order_by[0])
        if (figure := order.removeprefix("-")) in FIGURES:
            ids = facts.in_order(self.queryset, figure)[:: -1 if order.startswith("-") else 1]
            if self.multi_page and not (self.show_all and self.can_show_all):
                ids = ids[(self.page_num - 1) * self.list_per_page :][: self.list_per_page]
            pages = self.root_queryset.in_bulk(ids.tolist())
            self.result_list = [pages[one] for one in ids.tolist() if one in pages]
        for page in self.result_list:
            page.facts = facts.of(page)


class PageAdmin(EditorsSection):
    introduction = _(
        "Open a page to see its tips, or to push, pin or block it. Figures are of the last 30 days."
    )
    list_display = ["name", *FIGURES]
    list_filter = [BlockedFilter, PushedFilter, "status", "unfit", SectionFilter, LanguageFilter, SiteFilter]
    list_per_page = 50
    ordering = ["pk"]
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    search_fields = ["title", "path"]
    search_help_text = _("Search by title, or paste any address to see why it is or is not a tip.")
    actions = ["withdraw", "restore"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Page]:
        pages: QuerySet[Page] = super().get_queryset(request)
        pages = pages.alias(**dict.fromkeys(FIGURES, F("pk")))  # names for PageList to sort by
        return pages.exclude(path="").defer("text", "links", "menu_links", "reading")

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return PageList

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Page], search_term: str
    ) -> tuple[QuerySet[Page], bool]:
        if "field_name" in request.GET:  # a form's autocomplete
            queryset = queryset.filter(status=Status.PUBLIC)
        if looks_like_address(search_term) and (page := explain(search_term).page):
            return queryset.filter(Q(pk=page.pk) | Q(site=page.site, path__startswith=page.path)), False
        address = parse(search_term)
        found, _repeats = super().get_search_results(
            request, queryset, address.path if address else search_term
        )
        if search_term:
            found |= queryset.filter(pk__in=with_own_title(search_term))
        return found, False

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        rollup.catch_up_latest()
        context = {"explanation": explanation_for(request)}
        return super().changelist_view(request, context | (extra_context or {}))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        if not (page := self.get_object(request, object_id)):
            raise Http404
        screen = PageScreen(request, page, partial(self.log_change, request, page))
        return screen.answer() or self.show(
            request, "page", original=page, title=page.name, introduction="", **screen.context()
        )

    def has_view_permission(self, request: HttpRequest, obj: Page | None = None) -> bool:
        return any(may(request, permission) for permission in SEEING)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    @admin.display(description=_("title"), ordering="title")
    def name(self, page: Any) -> str:
        markup = '{}<span class="kijk-address">{}</span>'
        if page.facts.left_out:
            markup += '<span class="kijk-badge failed">{}</span>'
        return format_html(markup, page.name, readable(page.path), page.facts.left_out)

    @admin.display(description=_("views"), ordering="-views")
    def views(self, page: Any) -> str:
        return cell(_("views"), number(page.facts.views))

    @admin.display(description=_("shown"), ordering="-shown")
    def shown(self, page: Any) -> str:
        return cell(_("shown"), number(page.facts.shown))

    @admin.display(description=_("clicked"), ordering="-clicks")
    def clicks(self, page: Any) -> str:
        return cell(_("clicked"), number(page.facts.clicks))

    @admin.display(description=_("Click rate"), ordering="-click_rate")
    def click_rate(self, page: Any) -> str:
        return cell(_("Click rate"), percent(per(page.facts.clicks, page.facts.shown)))

    @admin.action(description=_("Block the selected pages"), permissions=["change"])
    def withdraw(self, request: HttpRequest, pages: QuerySet[Page]) -> None:
        open_pages = pages.exclude(PageFacts().blocked())
        changing = list(open_pages)
        set_withdrawn(open_pages, True)
        for page in changing:
            self.log_change(request, page, gettext("The page is blocked."))
        count = len(changing)
        self.message_user(request, ngettext("%d page was blocked.", "%d pages were blocked.", count) % count)

    @admin.action(description=_("Unblock the selected pages"), permissions=["change"])
    def restore(self, request: HttpRequest, pages: QuerySet[Page]) -> None:
        facts = PageFacts()
        blocked = list(pages.filter(facts.blocked()))
        set_withdrawn(pages, False)
        staying = []
        for page in blocked:
            if reason := changes.lift_blocks(facts, page, may(request, "delete_block")):
                staying.append(reason)
            else:
                self.log_change(request, page, gettext("The page is no longer blocked."))
        if (count := len(blocked) - len(staying)) or not staying:
            done = ngettext("%d page was unblocked.", "%d pages were unblocked.", count)
            self.message_user(request, done % count)
        for reason in staying[:MOST_WARNINGS]:
            self.message_user(request, reason, messages.WARNING)
