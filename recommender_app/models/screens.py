"""Screens without a table of their own. As models they get permissions and a place in the admin."""

from django.utils.translation import gettext_lazy as _

from recommender_app.models.state import State


class Overview(State):
    class Meta:
        proxy = True
        verbose_name = verbose_name_plural = _("overview")
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return "Kijk ook"


class Preview(State):
    class Meta:
        proxy = True
        verbose_name = verbose_name_plural = _("preview")
        default_permissions = ("view",)


class SiteMap(State):
    class Meta:
        proxy = True
        verbose_name = verbose_name_plural = _("site map")
        default_permissions = ("view",)
