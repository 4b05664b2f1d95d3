"""What editors decide. A change reaches every worker within seconds."""

from datetime import datetime
from math import ceil
from typing import Any, NamedTuple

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

    def has_ended(self, now: datetime) -> bool:
        return self.ends is not None and self.ends <= now


class Run(NamedTuple):
    """A stretch of time in which a push was at work with one strength. Times are in milliseconds."""

    since: int
    until: int
    strength: float


class Push(Timed):
    page = models.OneToOneField(Page, models.CASCADE, verbose_name=_("page"))
    strength = models.FloatField(
        _("extra initial interest"),
        default=3,
        validators=[MinValueValidator(WEAKEST_PUSH), MaxValueValidator(STRONGEST_PUSH)],
        help_text=_("The higher, the more boxes hold the page. The forecast shows how many."),
    )
    changed = models.DateTimeField(default=timezone.now, editable=False)
    asked = models.FloatField(null=True, editable=False)  # the share of boxes that an editor asked for
    forecast = models.FloatField(null=True, editable=False)  # the share of boxes, when it was last changed
    earlier = models.JSONField(default=list, editable=False)  # its runs before `changed`

    class Meta:
        verbose_name = _("push")
        verbose_name_plural = _("pushes")

    def __str__(self) -> str:
        return str(self.page)

    def save(self, **options: Any) -> None:
        """No change alters when the push was at work so far, so its results stand."""
        stored, now = Push.objects.using(database()).filter(pk=self.pk).first(), timezone.now()
        if stored and self._continues(stored, now):
            self.changed, self.earlier = stored.changed, stored.earlier
        else:
            self.changed, self.earlier = now, stored.runs(now) if stored else []
        if options.get("update_fields"):
            options["update_fields"] = {*options["update_fields"], "changed", "earlier"}
        super().save(**options)

    def runs(self, now: datetime) -> list[Run]:
        since, until = max(self.changed, self.starts or self.changed), min(now, self.ends or now)
        last = Run(int(since.timestamp() * 1000), ceil(until.timestamp() * 1000), self.strength)
        return [Run(*run) for run in self.earlier] + ([last] if since < until else [])

    def _continues(self, stored: "Push", now: datetime) -> bool:
        same = all(getattr(self, name) == getattr(stored, name) for name in ("page_id", "strength", "starts"))
        return same and stored.is_active(now) and self.is_active(now)


class PushDay(models.Model):
    """What came of one run of a push on one day. Like a `Day`, it outlives the views."""

    # Without a constraint, so that deleting a push cannot fail the count of a day.
    push = models.ForeignKey(Push, models.DO_NOTHING, db_constraint=False, related_name="days")
    since = models.BigIntegerField()  # names the run
    date = models.DateField()
    boxes = models.BigIntegerField()  # all that were shown on the site
    shown = models.BigIntegerField()
    clicks = models.BigIntegerField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["date", "push", "since"], name="recommender_push_day")]

    def __str__(self) -> str:
        return f"push {self.push_id} on {self.date}"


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


def _forget_results(instance: Push, **kwargs: Any) -> None:
    PushDay.objects.filter(push=instance.pk).delete()


post_save.connect(_publish_switch, Page)
post_delete.connect(_forget_results, Push)
for rule in (Push, Pin, Block, Related):
    post_save.connect(_publish, rule)
    post_delete.connect(_publish, rule)
