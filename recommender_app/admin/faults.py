from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.base import Section


class FaultAdmin(Section):
    introduction = _("What went wrong in web workers. Visitors got their pages as usual.")
    list_display = ["activity", "message", "count", "last_seen"]
    ordering = ["-last_seen"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False
