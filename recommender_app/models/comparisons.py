"""Comparisons of strategies: on past sessions, and on visitors."""

from django.db import models
from django.utils.translation import gettext_lazy as _

MOST_ARMS = 8
NO_BOX = "none"


class Evaluation(models.Model):
    created = models.DateTimeField(_("made"), auto_now_add=True)
    result = models.JSONField()  # as docs/testing.md describes it

    class Meta:
        verbose_name = _("offline test")
        verbose_name_plural = _("offline tests")
        default_permissions = ("view", "delete")

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"


class Experiment(models.Model):
    name = models.CharField(_("name"), max_length=200)
    arms = models.JSONField(_("arms"), default=list)  # strategies, or NO_BOX
    started = models.DateTimeField(_("started"), auto_now_add=True)
    ended = models.DateTimeField(_("ended"), null=True, editable=False)

    class Meta:
        verbose_name = _("experiment")
        verbose_name_plural = _("experiments")

    def __str__(self) -> str:
        return self.name

    @property
    def arm_numbers(self) -> range:
        """What views store. 0 is for views outside any experiment."""
        return range(self.pk * MOST_ARMS, self.pk * MOST_ARMS + len(self.arms))
