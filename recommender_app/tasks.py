"""The jobs as Celery tasks.

A task starts its job as a process beside the worker, and then retries itself every few seconds until the job
has ended. So a job takes none of the host's workers, and no time limit of Celery or its broker applies to it.
The task's id finds the job's row, so a task that is delivered twice runs its job once.
"""

from collections.abc import Callable
from logging import getLogger
from typing import Any
from uuid import uuid4

from celery import Task, chord, shared_task
from celery.exceptions import Retry
from django.db import InterfaceError, OperationalError

from recommender_app.conf import conf
from recommender_app.jobs.runner.failures import explain
from recommender_app.jobs.runner.kinds import carry_out
from recommender_app.jobs.runner.launch import keep_running
from recommender_app.jobs.runner.lock import Busy, Run
from recommender_app.models import Job, database
from recommender_app.progress import JobError

# A retry waits unacknowledged, so this must stay far below RabbitMQ's `consumer_timeout`.
RETRY_SECONDS = 2

job_task: Callable[[Callable[..., Any]], Any] = shared_task(
    bind=True,
    acks_late=True,
    reject_on_worker_lost=True,
    ignore_result=False,  # a chord counts results
    throws=(JobError,),
    default_retry_delay=RETRY_SECONDS,
    max_retries=24 * 3600 // RETRY_SECONDS,
    # Celery cannot lift the host's limits for one task, only replace them. A shard takes seconds.
    soft_time_limit=120,
    time_limit=300,
)


@job_task
def crawl(task: "Task[..., str]") -> str:
    return _follow(task, "crawl")


@job_task
def count(task: "Task[..., str]") -> str:
    return _follow(task, "count")


@job_task
def prune(task: "Task[..., str]") -> str:
    return _follow(task, "prune")


@job_task
def import_files(task: "Task[..., str]", upload_key: str = "", **options: Any) -> str:
    """Takes `paths` on the Celery worker's host, and the options of the command."""
    return _follow(task, "import", upload_key, **options)


@job_task
def evaluate(task: "Task[..., str]", **options: Any) -> str:
    return _follow(task, "evaluate", **options)


@job_task
def rebuild(task: "Task[..., str]", force: bool = False) -> str:
    return _follow(task, "rebuild", force=force)


@job_task
def update(task: "Task[..., str]") -> str:
    """Crawl, then rebuild, count and prune, also when the crawl fails."""
    try:
        summary = _follow(task, "crawl", rolling=True) if conf().SITES else ""
    except Retry:
        raise
    except Exception as error:
        summary = explain(error)
    # Ids that follow from this task's, so that running it twice starts each once.
    for kind, next_task in {"rebuild": rebuild, "count": count, "prune": prune}.items():
        next_task.apply_async(task_id=f"{task.request.id or uuid4()}-{kind}")
    return summary


@job_task
def count_shard(task: "Task[..., None]", job_id: int, shard: int) -> None:
    """The only work that is done in the worker itself."""
    try:
        # Imported here, since web workers import this module too.
        from recommender_app.jobs.rebuild import fan_out

        for job in Job.objects.using(database()).filter(pk=job_id, status=Job.Status.RUNNING):
            running = Run(job)
            with running.beating():
                fan_out.count_shard(running, shard)
    except Exception:
        # A failed task would stop the chord. The last step counts what is missing, or says why not.
        getLogger("recommender_app").warning("Shard %d was not counted.", shard, exc_info=True)


@job_task
def finish_rebuild(task: "Task[..., str]", job_id: int) -> str:
    try:
        job = Job.objects.using(database()).get(pk=job_id)
        if not job.is_open:
            return _result_of(job)
        keep_running(job)
    except (InterfaceError, OperationalError) as error:
        raise _retry(task, error) from error
    raise _retry(task)


def _follow(task: "Task[..., str]", kind: str, upload_key: str = "", **options: Any) -> str:
    """Returns the job's summary if it has ended. Until then, sees that it runs and raises Retry."""
    if task.request.called_directly or task.request.is_eager:
        return _run_here(kind, upload_key, options)
    try:
        job, _ = Job.objects.get_or_create(
            task_id=task.request.id, defaults={"kind": kind, "options": options}
        )
        if not job.is_open:
            return _result_of(job)
        if job.is_handed_on:
            return _count_in_shards(job)
        keep_running(job, upload_key, may_fan_out=_allows_chords(task))
    except (InterfaceError, OperationalError) as error:
        raise _retry(task, error) from error
    raise _retry(task)


def _run_here(kind: str, upload_key: str, options: dict[str, Any]) -> str:
    try:
        return carry_out(Job.objects.create(kind=kind), upload_key=upload_key, **options)
    except Busy as busy:
        return str(busy)


def _result_of(job: Job) -> str:
    if job.status == Job.Status.FAILED:
        raise JobError(job.summary)
    return job.summary


def _retry(task: "Task[..., str]", error: Exception | None = None) -> Exception:
    # A retry would inherit the schedule's expiry, and would show an upload's key in the log.
    options: dict[str, Any] = {"expires": None, "kwargsrepr": "{}"}
    return task.retry(exc=error, throw=False, **options)


def _count_in_shards(job: Job) -> str:
    shards = [count_shard.si(job.pk, shard) for shard in range(job.total or 0)]
    chord(shards, finish_rebuild.si(job.pk)).delay()
    return f"Counting in {len(shards)} shards."


def _allows_chords(task: "Task[..., str]") -> bool:
    backend: Any = task.app.backend
    try:
        backend.ensure_chords_allowed()
    except NotImplementedError:
        return False
    return True
