from django.http import HttpRequest

from recommender_app.admin.base import ModelAdmin


class FaultAdmin(ModelAdmin):
    list_display = ["activity", "message", "count", "last_seen"]
    ordering = ["-last_seen"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False
