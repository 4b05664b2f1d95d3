"""The jobs as Celery tasks.

A task is acknowledged when it ends, so the broker hands it out again if its worker dies. Redis also does so
when a task outlasts the visibility timeout. The task's id finds the job's row, which tells the two apart.
"""

from collections.abc import Callable
from logging import getLogger
from typing import Any
from uuid import uuid4

from celery import Task, chord, shared_task
from django.db import InterfaceError, OperationalError

from recommender_app.conf import conf
from recommender_app.jobs.runner.kinds import carry_out
from recommender_app.jobs.runner.lock import Busy, Run, Taken
from recommender_app.models import Job, database
from recommender_app.progress import JobError

RETRY_SECONDS = 10

job_task: Callable[[Callable[..., Any]], Any] = shared_task(
    bind=True,
    acks_late=True,
    reject_on_worker_lost=True,
    ignore_result=False,  # a chord counts results
    autoretry_for=(Taken, InterfaceError, OperationalError),
    default_retry_delay=RETRY_SECONDS,
    max_retries=24 * 3600 // RETRY_SECONDS,
)


@job_task
def crawl(task: "Task[..., str]") -> str:
    return _once(_job_of(task, "crawl"), carry_out)


@job_task
def count(task: "Task[..., str]") -> str:
    return _once(_job_of(task, "count"), carry_out)


@job_task
def prune(task: "Task[..., str]") -> str:
    return _once(_job_of(task, "prune"), carry_out)


@job_task
def import_files(task: "Task[..., str]", **options: Any) -> str:
    """Takes `paths` on the Celery worker's host, and the options of the command."""
    return _once(_job_of(task, "import"), lambda job: carry_out(job, **options))


@job_task
def evaluate(task: "Task[..., str]", **options: Any) -> str:
    return _once(_job_of(task, "evaluate"), lambda job: carry_out(job, **options))


@job_task
def rebuild(task: "Task[..., str]", force: bool = False) -> str:
    return _once(_job_of(task, "rebuild"), lambda job: _rebuild(task, job, force, may_fan_out=True))


@job_task
def update(task: "Task[..., str]") -> str:
    """Crawl, then rebuild, count and prune, also when the crawl fails."""
    try:
        summary = _once(_job_of(task, "crawl"), carry_out) if conf().SITES else ""
    except JobError as error:
        summary = str(error)
    # Ids that follow from this task's, so that running it twice starts each once.
    for kind, next_task in {"rebuild": rebuild, "count": count, "prune": prune}.items():
        next_task.apply_async(task_id=f"{task.request.id or uuid4()}-{kind}")
    return summary


@job_task
def count_shard(task: "Task[..., None]", job_id: int, shard: int) -> None:
    from recommender_app.jobs.rebuild import fan_out

    for job in Job.objects.using(database()).filter(pk=job_id, status=Job.Status.RUNNING):
        running = Run(job)
        try:
            with running.beating():
                fan_out.count_shard(running, shard)
        except Exception:
            # A failed task would stop the chord. The last step counts what is missing, or says why not.
            getLogger("recommender_app").warning("Shard %d was not counted.", shard, exc_info=True)


@job_task
def finish_rebuild(task: "Task[..., str]", job_id: int, force: bool) -> str:
    job = Job.objects.using(database()).get(pk=job_id)
    return _once(job, lambda job: _rebuild(task, job, force, may_fan_out=False))


def _job_of(task: "Task[..., str]", kind: str) -> Job:
    if not task.request.id:  # called as a plain function
        return Job.objects.create(kind=kind)
    return Job.objects.get_or_create(task_id=task.request.id, defaults={"kind": kind})[0]


def _once(job: Job, work: Callable[[Job], str]) -> str:
    try:
        return work(job) if job.is_open else job.summary
    except Busy as busy:
        return str(busy)


def _rebuild(task: "Task[..., str]", job: Job, force: bool, may_fan_out: bool) -> str:
    # Imported here, since web workers import this module too.
    from recommender_app.jobs.rebuild import fan_out
    from recommender_app.jobs.rebuild.build import Start

    running = Run(job)
    running.claim()
    with running.working():
        start = fan_out.shared_start(job) or Start.read()
        if not (may_fan_out and start.plan.shards > 1 and _allows_chords(task)):
            return running.finish(fan_out.gather(running, start, force))
        fan_out.share(job, start)
    running.hand_on()
    shards = [count_shard.si(job.pk, shard) for shard in range(start.plan.shards)]
    chord(shards, finish_rebuild.si(job.pk, force)).delay()
    return f"Counting in {len(shards)} shards."


def _allows_chords(task: "Task[..., str]") -> bool:
    backend: Any = task.app.backend
    try:
        backend.ensure_chords_allowed()
    except NotImplementedError:
        return False
    return True
