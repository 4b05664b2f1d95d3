"""A model is a cache. One that this host lacks is copied, and one that cannot be read is rebuilt."""

from datetime import timedelta
from math import inf

from django.utils import timezone

from recommender_app.engine.storage import FORMAT
from recommender_app.jobs.runner.launch import launch
from recommender_app.models import Build, Job, State, database
from recommender_app.models.blobs import Damaged
from recommender_app.store.model_files import ModelFile

BETWEEN_REBUILDS = timedelta(minutes=10)  # for when a rebuild does not mend it
# There is no live model to compare the new one with.
REBUILD_OPTIONS = {"force": True}


def copy_live_model(seconds: float = inf) -> bool:
    """Whether this host has the live model now."""
    live_id = State.read().live_id
    try:
        if file := ModelFile.of(live_id):
            return file.copy(seconds)
    except Damaged:
        _rebuild(live_id)
        raise
    _rebuild(live_id)
    return False


def _rebuild(build_id: int | None) -> None:
    lately = timezone.now() - BETWEEN_REBUILDS
    # During a deployment, the workers that have not restarted yet leave the new release's model alone.
    unusable = (
        Build.objects.using(database())
        .filter(pk=build_id or 0)
        .exclude(format__gt=FORMAT, created__gt=lately)
    )
    if not unusable.exists() or any(job.kind == Job.Kind.REBUILD for job in Job.under_way()):
        return
    recent = Job.objects.using(database()).filter(kind=Job.Kind.REBUILD, created__gt=lately)
    if REBUILD_OPTIONS not in recent.values_list("options", flat=True):
        launch(Job.Kind.REBUILD, REBUILD_OPTIONS)
