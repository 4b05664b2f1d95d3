import datetime

from django.db import models

VISITS = ("recorded_sessions", "sessions_with_box", "sessions_with_click")


class Day(models.Model):
    """A roll-up of one day's views, so that the dashboard need not read them."""

    date = models.DateField(primary_key=True)  # in TIME_ZONE
    counted = models.BigIntegerField()  # when, in milliseconds since 1970
    views = models.BigIntegerField()
    sessions = models.BigIntegerField()  # that began on this day
    boxes = models.BigIntegerField()
    clicks = models.BigIntegerField()
    set_aside = models.BigIntegerField(default=0)  # of its views
    imported = models.BigIntegerField(default=0)  # of its views
    # Those that were not imported. None if the day was counted by a release that lacked this figure.
    recorded_sessions = models.BigIntegerField(default=0, null=True)
    sessions_with_box = models.BigIntegerField(default=0)  # in which one came into view
    sessions_with_click = models.BigIntegerField(default=0)
    by_box = models.JSONField(default=dict)  # `engine.rollup.BoxSums` by the name of the box
    pages = models.BinaryField()  # an array of `engine.rollup.PAGE_ROW`
    arms = models.JSONField()  # `engine.rollup.ArmSums` by the arm's number

    class Meta:
        default_permissions = ()
        # SQLite would have to read through `pages` for the columns that were added after it.
        indexes = [models.Index(fields=["date", "counted", "views", *VISITS], name="recommender_day_visits")]

    def __str__(self) -> str:
        return str(self.date)


class Refusal(models.Model):
    """How many of one day's views were not stored, because their session or client had sent too many."""

    date = models.DateField(primary_key=True)
    views = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.date)

    @classmethod
    def add(cls, day: datetime.date, views: int) -> None:
        cls.objects.get_or_create(date=day)
        cls.objects.filter(date=day).update(views=models.F("views") + views)
