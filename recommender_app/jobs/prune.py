import time

from recommender_app.conf import conf
from recommender_app.jobs.rollup import count
from recommender_app.jobs.runner.failures import explain
from recommender_app.jobs.runner.lock import drop_broken_connection
from recommender_app.models import PastImport, View
from recommender_app.progress import JobError, Progress, silent
from recommender_app.words import either, joined
from recommender_app.words import words as _

BATCH = 5000
DAY = 86_400


def retention_cutoff() -> int:
    """Views from before this time, in milliseconds, are past their retention."""
    days = conf().RETENTION_DAYS
    return 0 if days is None else int((time.time() - days * DAY) * 1000)


def prune(progress: Progress = silent) -> str:
    cutoff = retention_cutoff()
    try:
        count(progress, before=cutoff)  # the figures by day outlive the views
    except Exception as error:  # retention comes before those figures
        drop_broken_connection()
        uncounted = _("They were not counted first.")
        raise JobError(joined(" ", [_delete(cutoff, progress), uncounted, explain(error)])) from error
    return _delete(cutoff, progress)


def _delete(cutoff: int, progress: Progress) -> str:
    """In short transactions, so that the site's own writes get their turn."""
    expired = View.objects.filter(time__lt=cutoff)
    total, deleted = expired.count(), 0
    while times := list(expired.order_by("time").values_list("time", flat=True)[:BATCH]):
        deleted += expired.filter(time__lte=times[-1]).delete()[0]
        progress("Pruning", deleted, total)
    PastImport.objects.filter(newest__lt=cutoff).delete()
    screen = _("Views that were removed because of their age: %(views)s.", views=deleted)
    return either(f"Pruned {deleted:,} views.", screen)
