"""Editors think in whole days of the site's time zone. A rule stores the moments at which those begin."""

from datetime import date, datetime, time, timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from recommender_app.models.rules import Timed

ONE_DAY = timedelta(1)


def start_of(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_default_timezone() if settings.USE_TZ else None)


def day_at(moment: datetime) -> date:
    return _local(moment).date()


def last_day(ends: datetime) -> date:
    return day_at(ends - timedelta.resolution)


def until(rule: Timed) -> str:
    if not rule.ends:
        return _("no end")
    if _local(rule.ends).time() == time():
        return date_format(last_day(rule.ends), "j M Y")
    return date_format(_local(rule.ends), "j M Y, H:i")


def standing(rule: Timed) -> str:
    now = timezone.now()
    if rule.has_ended(now):
        return _("Ended")
    if rule.starts and now < rule.starts:
        return _("Starts on %s") % date_format(_local(rule.starts), "j M Y")
    return _("Active")


def _local(moment: datetime) -> datetime:
    return moment.astimezone(timezone.get_default_timezone()) if timezone.is_aware(moment) else moment
