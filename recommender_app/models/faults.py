from django.db import models
from django.utils.translation import gettext_lazy as _


class Fault(models.Model):
    """Something that went wrong in a web worker, and that visitors were spared."""

    activity = models.CharField(_("while"), max_length=100, unique=True)
    message = models.TextField(_("last message"))
    count = models.BigIntegerField(_("count"), default=0)
    last_seen = models.DateTimeField(_("last seen"))

    class Meta:
        verbose_name = _("fault")
        verbose_name_plural = _("faults")
        default_permissions = ("view", "delete")

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"
