"""Keeps the results of existing pushes, and leaves one of each block that was stored twice."""

from datetime import datetime, time, timedelta
from typing import Any

import numpy as np
from django.db import migrations
from django.db.models import Count, Q
from django.utils import timezone

PAGE_ROW = np.dtype([(name, "<i4") for name in ("arm", "page", "views", "shown", "clicks")])


def milliseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


def of_whole_day(day: Any, page: int) -> dict[str, int]:
    rows = np.frombuffer(day.pages, PAGE_ROW)
    own = rows[rows["page"] == page]
    return {"boxes": day.boxes, "shown": int(own["shown"].sum()), "clicks": int(own["clicks"].sum())}


def of_views(views: Any, page: int) -> Any:
    return views.aggregate(
        with_box=Count("time", filter=~Q(shown="")),
        holding=Count("time", filter=Q(shown__regex=f"(^|,){page}(,|$)")),
        led_there=Count("time", filter=Q(clicked=True, page=page)),
    ).values()


def count_pushes(apps: Any, schema_editor: Any) -> None:
    pushes, days, views, results = (
        apps.get_model("recommender_app", name).objects.using(schema_editor.connection.alias)
        for name in ("Push", "Day", "View", "PushDay")
    )
    zone = timezone.get_default_timezone()
    for push in pushes.all():
        since = milliseconds(max(push.changed, push.starts or push.changed))
        until = milliseconds(push.ends or timezone.now())
        first, last = (datetime.fromtimestamp(one / 1000, zone).date() for one in (since, until))
        for day in days.filter(date__range=(first, last)).iterator(10) if since < until else ():
            opens, closes = (
                milliseconds(datetime.combine(day.date + timedelta(later), time(), zone)) for later in (0, 1)
            )
            if since <= opens and closes <= until:
                figures = of_whole_day(day, push.page_id)
            else:
                part = views.filter(time__gte=max(since, opens), time__lt=min(until, closes))
                figures = dict(zip(("boxes", "shown", "clicks"), of_views(part, push.page_id), strict=True))
            results.create(push=push, since=since, date=day.date, **figures)


def drop_double_blocks(apps: Any, schema_editor: Any) -> None:
    blocks = apps.get_model("recommender_app", "Block").objects.using(schema_editor.connection.alias)
    seen = set()
    for block in blocks.order_by("pk"):
        if block.pattern in seen:
            block.delete()
        seen.add(block.pattern)


class Migration(migrations.Migration):
    dependencies = [("recommender_app", "0009_editors_choices")]
    operations = [
        migrations.RunPython(count_pushes, migrations.RunPython.noop),
        migrations.RunPython(drop_double_blocks, migrations.RunPython.noop),
    ]
