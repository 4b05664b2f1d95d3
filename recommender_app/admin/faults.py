from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.base import Section
from recommender_app.models import Fault
from recommender_app.reports.faults import advice_on


class FaultAdmin(Section):
    introduction = _(
        "What went wrong while the site served its visitors, who got their pages as usual. "
        "Delete a fault once it is mended: it comes back if it happens again."
    )
    list_display = ["meaning", "remedy", "last_seen"]
    fields = ["meaning", "remedy", "count", "last_seen", "details"]
    ordering = ["-last_seen"]

    @admin.display(description=_("What went wrong"))
    def meaning(self, fault: Fault) -> str:
        return advice_on(fault).meaning

    @admin.display(description=_("What to do"))
    def remedy(self, fault: Fault) -> str:
        return advice_on(fault).remedy

    @admin.display(description=_("Message for a programmer"))
    def details(self, fault: Fault) -> str:
        return f"{fault.activity}: {fault.message}"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False
