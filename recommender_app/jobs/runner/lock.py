"""Runs a job under its lock, and keeps its row up to date."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

from django.db import Error, IntegrityError, connections, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone, translation

from recommender_app.jobs.runner.failures import cause_of
from recommender_app.models import Blob, Job, database
from recommender_app.models.jobs import new_runner
from recommender_app.progress import JobError, Progress, for_history, silent
from recommender_app.words import either, stored_form
from recommender_app.words import words as _

BEAT_SECONDS = 2
MOST_DEATHS = 3  # a job that keeps killing its worker is not tried for ever
JOBS_KEPT = 200
DIED = _("The job stopped without a word. Its process was killed, perhaps for lack of memory.")
# Nothing may learn from half an import. So a job waits for these kinds, if they run or came earlier.
WAITS_FOR = {"import": ["import", "rebuild"], "rebuild": ["import"], "evaluate": ["import"]}
SHARED_LOCKS = {"import": "rebuild"}  # any other kind has a lock of its own name
IN_LINE = "Waiting for its turn"


class Busy(JobError):
    """Another job of this kind is running."""


class Taken(Exception):
    """Another process is running this very job."""


class NotItsTurn(Taken):
    """The job stays waiting, and can be claimed when another has ended."""


class Run:
    """One process's part in a job. It is the job's Progress."""

    def __init__(self, job: Job, progress: Progress = silent) -> None:
        self.job, self.progress = job, progress
        self.row: QuerySet[Job] = Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING)
        self.latest: dict[str, Any] = {}

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        is_new = stage != self.latest.get("stage")
        self.latest = {"stage": stage, "done": done, "total": total}
        if is_new and not self.beat():
            raise JobError(_("This job was silent for so long that another took its place."))
        self.progress(stage, done, total)

    def beat(self) -> bool:
        return bool(self.row.update(heartbeat=time.time(), **self.latest))

    def claim(self, reservation: str = "") -> None:
        """Become the one process that may finish the job, or reserve it for one that will `take_over`."""
        job, jobs = self.job, Job.objects.using(database())
        if job.runner and not job.has_died:
            raise Taken
        lock = SHARED_LOCKS.get(job.kind, job.kind)
        for other in jobs.filter(lock=lock).exclude(pk=job.pk):
            if other.has_died:
                _close(other, jobs.filter(pk=other.pk, runner=other.runner), Job.Status.FAILED, DIED)
        unchanged = jobs.filter(pk=job.pk, runner=job.runner, status=job.status)
        runner, deaths = reservation or new_runner(), job.deaths + bool(job.runner)
        if deaths >= MOST_DEATHS:
            _close(job, unchanged, Job.Status.FAILED, DIED)
            raise JobError(DIED)
        claimed = {"status": Job.Status.RUNNING, "lock": lock, "runner": runner, "deaths": deaths}
        if job.status == Job.Status.WAITING:
            self._let_others_go_first(unchanged)
            claimed["stage"] = ""
        try:
            with transaction.atomic(database()):
                if not unchanged.update(heartbeat=time.time(), **claimed):
                    raise Taken
        except IntegrityError:
            if job.kind == Job.Kind.IMPORT or not jobs.filter(lock=lock, kind=job.kind).exists():
                raise NotItsTurn from None
            message = either(
                f"Another {job.kind} job is running, so this one was skipped.",
                _("Another job of this kind was running, so this one was skipped."),
            )
            _close(job, unchanged, Job.Status.SKIPPED, message)
            raise Busy(message) from None
        self.row = self.row.filter(runner=runner)

    def claim_in_turn(self) -> None:
        try:
            while not self._has_claimed():
                self.progress(IN_LINE, 0, None)
                time.sleep(BEAT_SECONDS)
        except KeyboardInterrupt:
            give_up(self.job, _("The job was stopped before its turn came."))
            raise

    def _has_claimed(self) -> bool:
        with suppress(NotItsTurn):
            self.claim()
            return True
        return False

    def _let_others_go_first(self, row: QuerySet[Job]) -> None:
        others = Job.objects.using(database()).filter(
            kind__in=WAITS_FOR.get(self.job.kind, []), finished=None
        )
        ahead = others.filter(Q(pk__lt=self.job.pk) | Q(status=Job.Status.RUNNING))
        if not all(other.has_died for other in ahead):
            with suppress(Error):  # the job ahead may keep SQLite busy
                row.update(heartbeat=time.time(), stage=IN_LINE)
            raise NotItsTurn

    def take_over(self, reservation: str) -> None:
        runner = new_runner()
        if not self.row.filter(runner=reservation).update(runner=runner, heartbeat=time.time()):
            raise Taken
        self.row = self.row.filter(runner=runner)

    def hand_on(self) -> None:
        """Keep the lock, and let another process finish the job."""
        self.row.update(runner="", heartbeat=time.time())

    def finish(self, summary: str) -> str:
        _close(self.job, self.row, Job.Status.DONE, summary)
        return summary

    @contextmanager
    def working(self) -> Iterator[None]:
        """Shows that the job is alive, and records why it failed."""
        try:
            with self.beating(), translation.override(None):  # a summary is translated when read
                yield
        except (Exception, KeyboardInterrupt) as error:
            with suppress(Error):
                drop_broken_connection()
                _close(self.job, self.row, Job.Status.FAILED, cause_of(error))
            raise

    @contextmanager
    def beating(self) -> Iterator[None]:
        stop = Event()
        # Inside a caller's transaction, no other connection can see the row.
        if not connections[database()].in_atomic_block:
            Thread(target=self._keep_beating, args=(stop,), name="kijkook job", daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _keep_beating(self, stop: Event) -> None:
        while not stop.wait(BEAT_SECONDS):
            with suppress(Error):
                self.beat()
            connections.close_all()


def drop_broken_connection() -> None:
    """So that the next query connects again. Django does this only between requests."""
    connection = connections[database()]
    if connection.connection and not connection.in_atomic_block and not connection.is_usable():
        connection.close()


def give_up(job: Job, reason: str) -> None:
    """For a job that no process is running."""
    _close(job, Job.objects.filter(pk=job.pk, finished=None), Job.Status.FAILED, reason)


def _close(job: Job, row: QuerySet[Job], status: str, summary: str) -> None:
    result = {"summary": for_history(summary), "words": stored_form(summary)}
    if row.update(status=status, **result, finished=timezone.now(), lock=None, runner=""):
        for blob in Blob.objects.using(database()).filter(job=job):
            blob.remove()
        same_kind = Job.objects.using(database()).filter(kind=job.kind, lock=None).order_by("-pk")
        for oldest in same_kind.values_list("pk", flat=True)[JOBS_KEPT : JOBS_KEPT + 1]:
            same_kind.filter(pk__lte=oldest).delete()
