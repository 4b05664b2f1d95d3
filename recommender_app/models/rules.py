"""What editors decide. A change reaches every worker within seconds."""

from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.signals import post_delete, post_save
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from recommender_app.models.pages import Page
from recommender_app.models.state import database, publish_change

WEAKEST_PUSH, STRONGEST_PUSH = 0.001, 100


class Timed(models.Model):
    starts = models.DateTimeField(_("from"), null=True, blank=True)
    ends = models.DateTimeField(_("until"), null=True, blank=True)

    class Meta:
        abstract = True

    def clean(self) -> None:
        for name, moment in {"starts": self.starts, "ends": self.ends}.items():
            if moment and not 2000 <= moment.year < 2200:
                raise ValidationError({name: _("The year must lie between 2000 and 2200.")})
        if self.starts and self.ends and self.ends <= self.starts:
            raise ValidationError({"ends": _("The end must come after the start.")})

    def is_active(self, now: datetime) -> bool:
        return (not self.starts or self.starts <= now) and (not self.ends or now < self.ends)


class Push(Timed):
    page = models.OneToOneField(Page, models.CASCADE, verbose_name=_("page"))
    strength = models.FloatField(
        _("extra initial interest"),
        default=3,
        validators=[MinValueValidator(WEAKEST_PUSH), MaxValueValidator(STRONGEST_PUSH)],
        help_text=_("The higher, the more boxes hold the page. The forecast shows how many."),
    )
    changed = models.DateTimeField(default=timezone.now, editable=False)
    forecast = models.FloatField(null=True, editable=False)  # the share of boxes, when it was last changed

    class Meta:
        verbose_name = _("push")
        verbose_name_plural = _("pushes")

    def __str__(self) -> str:
        return f"{self.page} +{self.strength:g}"

    def save(self, **options: Any) -> None:
        """Setting the end keeps the results so far. Any other change starts them anew."""
        stored = Push.objects.using(database()).filter(pk=self.pk).first()
        if stored and self._continues(stored):
            self.changed = stored.changed
            self.forecast = self.forecast if stored.forecast is None else stored.forecast
        else:
            self.changed = timezone.now()
        super().save(**options)

    def _continues(self, stored: "Push") -> bool:
        is_resumed = stored.ends and stored.ends < timezone.now() and self.is_active(timezone.now())
        same = all(getattr(self, name) == getattr(stored, name) for name in ("page_id", "strength", "starts"))
        return same and not is_resumed


class Pin(Timed):
    page = models.ForeignKey(Page, models.CASCADE, verbose_name=_("page"))
    pattern = models.CharField(
        _("on the pages"),
        max_length=500,
        default="*",
        help_text=_("An address, in which * stands for anything: /products/* is a whole section."),
    )

    class Meta:
        verbose_name = _("pin")
        verbose_name_plural = _("pins")

    def __str__(self) -> str:
        return str(self.page)


class Block(models.Model):
    pattern = models.CharField(
        _("pages"),
        max_length=500,
        help_text=_("An address, in which * stands for anything: /products/* is a whole section."),
    )

    class Meta:
        verbose_name = _("block")
        verbose_name_plural = _("blocks")

    def __str__(self) -> str:
        return self.pattern


class Related(models.Model):
    page = models.ForeignKey(Page, models.CASCADE, related_name="+", verbose_name=_("on the page"))
    target = models.ForeignKey(Page, models.CASCADE, related_name="+", verbose_name=_("suggest"))

    class Meta:
        verbose_name = _("related page")
        verbose_name_plural = _("related pages")
        constraints = [models.UniqueConstraint(fields=["page", "target"], name="recommender_related_once")]

    def __str__(self) -> str:
        return f"{self.page} → {self.target}"

    def clean(self) -> None:
        if self.page_id and self.page_id == self.target_id:
            raise ValidationError(_("A page cannot be its own tip."))


def _publish(**kwargs: Any) -> None:
    with publish_change():
        pass


def _publish_switch(instance: Page, **kwargs: Any) -> None:
    """For a page that an editor saves. The crawl writes without signals, and publishes by itself."""
    with publish_change() as state:
        Page.objects.filter(pk=instance.pk).update(version=state.version)


post_save.connect(_publish_switch, Page)
for rule in (Push, Pin, Block, Related):
    post_save.connect(_publish, rule)
    post_delete.connect(_publish, rule)
