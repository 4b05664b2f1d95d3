from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from recommender_app.models.pages import Page
from recommender_app.models.state import announcing


class Push(models.Model):
    page = models.OneToOneField(Page, models.CASCADE, verbose_name=_("page"))
    strength = models.FloatField(
        _("extra initial interest"),
        default=3,
        validators=[MinValueValidator(0.1), MaxValueValidator(100)],
        help_text=_("The higher, the more boxes hold the page: 1 is a nudge, 10 is insistent."),
    )

    class Meta:
        verbose_name = _("push")
        verbose_name_plural = _("pushes")

    def __str__(self) -> str:
        return f"{self.page} +{self.strength:g}"


@receiver([post_save, post_delete], sender=Push)
def _announce(**kwargs: Any) -> None:
    with announcing():
        pass
