"""Our place in Wagtail's admin: a menu item, a panel beside the page editor, and permissions."""

from functools import wraps
from typing import Any

from django.contrib.auth.models import Permission
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import URLResolver, include, path, reverse_lazy
from django.utils.translation import gettext_lazy as _
from wagtail import hooks
from wagtail.admin.menu import MenuItem
from wagtail.admin.ui.side_panels import BaseSidePanel
from wagtail.admin.views.pages.edit import EditView
from wagtail.log_actions import LogFormatter

from recommender_app.editing.page_screen import SEEING, may
from recommender_app.integrations import wagtail_views

ICON = "link"


class OverviewItem(MenuItem):  # type: ignore[misc]
    def is_shown(self, request: HttpRequest) -> bool:
        return may(request, "view_overview", *SEEING)


class TipsPanel(BaseSidePanel):  # type: ignore[misc]
    """It holds a frame, so that its buttons leave the editor's unsaved text alone."""

    class SidePanelToggle(BaseSidePanel.SidePanelToggle):  # type: ignore[misc]
        aria_label = _("Tips (Kijk ook)")
        icon_name = ICON
        has_counter = False

    name = "kijkook"
    title = _("Tips (Kijk ook)")
    template_name = "recommender_app/wagtail/side_panel.html"
    order = 500

    class Media:
        css = {"all": ["recommender_app/admin/wagtail_panel.css"]}


class ChangeFormatter(LogFormatter):  # type: ignore[misc]
    label = _("Change the tips")

    def format_message(self, log_entry: Any) -> str:
        return f"Kijk ook: {log_entry.data['message']}"


def urls() -> list[URLResolver]:
    return [path("kijkook/", include((wagtail_views.urlpatterns, "kijkook")))]


def menu_item() -> OverviewItem:
    return OverviewItem(
        "Kijk ook", reverse_lazy("kijkook:overview"), name="kijkook", icon_name=ICON, order=800
    )


def permissions() -> QuerySet[Permission]:
    return Permission.objects.filter(content_type__app_label="recommender_app")


def log_actions(actions: Any) -> None:
    actions.register_action(wagtail_views.LOG_ACTION)(ChangeFormatter)


def add_panel() -> None:
    """Wagtail has no hook for a side panel."""
    get_side_panels = EditView.get_side_panels

    @wraps(get_side_panels)
    def with_ours(view: Any) -> Any:
        panels = get_side_panels(view)
        if may(view.request, *SEEING):
            panels.append(TipsPanel(view.page, view.request))
        return panels

    EditView.get_side_panels = with_ours


hooks.register("register_admin_urls", urls)
hooks.register("register_admin_menu_item", menu_item)
hooks.register("register_permissions", permissions)
hooks.register("register_log_actions", log_actions)
add_panel()
