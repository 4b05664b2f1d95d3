from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.base import ModelAdmin
from recommender_app.admin.pushes import PushInline
from recommender_app.catalogue.addresses import parse, readable
from recommender_app.catalogue.withdrawal import set_withdrawn
from recommender_app.models import Page, Push, State, Status


class PageAdmin(ModelAdmin):
    list_display = ["name", "address", "section", "status", "is_offered", "pushed_by"]
    list_filter = ["status", "withdrawn", ("push", admin.EmptyFieldListFilter), "language", "section", "site"]
    list_select_related = ["push"]
    search_fields = ["title", "path"]
    ordering = ["path"]
    actions = ["push", "withdraw", "restore"]
    readonly_fields = ["title", "address", "site", "section", "language", "status", "alias_of", "opening"]
    fields = [*readonly_fields, "withdrawn"]
    inlines = [PushInline]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Page]:
        pages: QuerySet[Page] = super().get_queryset(request)
        return pages.exclude(path="").defer("text", "links", "menu_links")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Page], search_term: str
    ) -> tuple[QuerySet[Page], bool]:
        address = parse(search_term)
        return super().get_search_results(request, queryset, address.path if address else search_term)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_push_permission(self, request: HttpRequest) -> bool:
        return bool(request.user.has_perm("recommender_app.add_push"))

    def save_model(self, request: HttpRequest, obj: Page, form: Any, change: bool) -> None:
        # The other fields are the crawl's, which may have changed them since the form was opened.
        if "withdrawn" in form.changed_data:
            set_withdrawn(Page.objects.filter(pk=obj.pk), obj.withdrawn)

    @admin.display(description=_("title"), ordering="title")
    def name(self, page: Page) -> str:
        return page.title or readable(page.path)

    @admin.display(description=_("address"), ordering="path")
    def address(self, page: Page) -> str:
        return readable(page.path)

    @admin.display(description=_("text"))
    def opening(self, page: Page) -> str:
        return Truncator(page.text).chars(400)

    @admin.display(description=_("can be a tip"), boolean=True)
    def is_offered(self, page: Page) -> bool:
        return page.status == Status.PUBLIC and not page.withdrawn

    @admin.display(description=_("push"), ordering="push__strength")
    def pushed_by(self, page: Page) -> str:
        return f"+{page.push.strength:g}" if hasattr(page, "push") else ""

    @admin.action(description=_("Push the selected pages"), permissions=["push"])
    def push(self, request: HttpRequest, pages: QuerySet[Page]) -> None:
        unpushed = list(pages.filter(push=None, status=Status.PUBLIC))
        for page in unpushed:
            self.log_addition(request, Push.objects.create(page=page), [{"added": {}}])
        count = len(unpushed)
        self.message_user(request, ngettext("%d page was pushed.", "%d pages were pushed.", count) % count)
        live = State.read().live
        if any(live is None or page.version > live.version for page in unpushed):
            warning = gettext("A page that is newer than the model becomes a tip after the next rebuild.")
            self.message_user(request, warning, messages.WARNING)

    @admin.action(description=_("Withdraw the selected pages"), permissions=["change"])
    def withdraw(self, request: HttpRequest, pages: QuerySet[Page]) -> None:
        count = self._set_withdrawn(request, pages, True)
        self.message_user(
            request, ngettext("%d page was withdrawn.", "%d pages were withdrawn.", count) % count
        )

    @admin.action(description=_("Restore the selected pages"), permissions=["change"])
    def restore(self, request: HttpRequest, pages: QuerySet[Page]) -> None:
        count = self._set_withdrawn(request, pages, False)
        self.message_user(
            request, ngettext("%d page was restored.", "%d pages were restored.", count) % count
        )

    def _set_withdrawn(self, request: HttpRequest, pages: QuerySet[Page], withdrawn: bool) -> int:
        changing = list(pages.exclude(withdrawn=withdrawn))
        set_withdrawn(pages, withdrawn)
        for page in changing:
            self.log_change(request, page, [{"changed": {"fields": ["withdrawn"]}}])
        return len(changing)
