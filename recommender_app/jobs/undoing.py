"""Takes back the views that one import added, and no others."""

from collections.abc import Iterator
from datetime import date

from django.db.models import F, QuerySet

from recommender_app.importing.views import taking_turns
from recommender_app.jobs.prune import BATCH
from recommender_app.jobs.rollup import count, count_again
from recommender_app.models import Day, PastImport, View, database
from recommender_app.progress import JobError, Progress, silent
from recommender_app.store import days
from recommender_app.words import joined
from recommender_app.words import words as _


def undo_import(import_id: int, progress: Progress = silent) -> str:
    """If this dies halfway, doing it again finishes it."""
    record = PastImport.objects.using(database()).filter(pk=import_id).first()
    if not record:
        raise JobError(_("That import has been undone already."))
    left, removed, stored = _leave_to_later_imports(record), 0, days.stored_days()
    for day in days.days_with_views(days.day_of(record.oldest), {}, record.newest + 1):
        progress("Removing views", removed, record.added)
        removed += _remove_from(day, record, stored.get(day))
    count_again(record.oldest, record.newest)
    record.delete()
    count(progress)
    lines = [
        _("The import of %(files)s is undone. Views removed: %(views)s.", files=record.files, views=removed)
    ]
    if left:
        lines.append(
            _(
                "Views that stay until you undo a later import too, since it may hold them: %(views)s.",
                views=left,
            )
        )
    return joined("\n", [*lines, _("The tips forget these views at the next rebuild.")])


def _leave_to_later_imports(record: PastImport) -> int:
    """A later import that found some of its views stored already takes over those of its period."""
    later = PastImport.objects.using(database()).filter(
        pk__gt=record.pk, oldest__lte=record.newest, newest__gte=record.oldest
    )
    return sum(
        View.objects.filter(import_id=record.pk, time__range=(other.oldest, other.newest)).update(
            import_id=other.pk
        )
        for other in later.exclude(added=F("kept")).order_by("pk")
    )


def _remove_from(day: date, record: PastImport, figures: Day | None) -> int:
    views = days.between(*days.bounds(day))
    own = views.filter(import_id=record.pk)
    if not own.exists():
        return 0
    # The figures of a day that was pruned cannot be counted again, so they stay.
    is_pruned = figures is not None and days.is_pruned(figures, views.count())
    outdated = Day.objects.none() if is_pruned else Day.objects.filter(date=day)
    outdated.delete()
    removed = sum(batch.delete()[0] for batch in taking_turns(_batches(own)))
    outdated.delete()  # a screen may have counted it meanwhile
    return removed


def _batches(views: QuerySet[View]) -> Iterator[QuerySet[View]]:
    while times := list(views.order_by("time").values_list("time", flat=True)[:BATCH]):
        yield views.filter(time__lte=times[-1])
