import os
import secrets
import socket
import time

import psutil
from django.db import models
from django.utils.translation import gettext_lazy as _

from recommender_app.words import translated

SILENT_SECONDS = 60  # after which a running job is taken to have died


class Job(models.Model):
    """One run of a job: its lock and progress while it runs, and its history afterwards."""

    class Kind(models.TextChoices):
        CRAWL = "crawl", _("crawl")
        REBUILD = "rebuild", _("rebuild")
        IMPORT = "import", _("import")
        EVALUATE = "evaluate", _("offline test")
        COUNT = "count", _("statistics")
        PRUNE = "prune", _("clean-up")

    class Status(models.TextChoices):
        WAITING = "waiting", _("waiting")
        RUNNING = "running", _("running")
        DONE = "done", _("done")
        FAILED = "failed", _("failed")
        SKIPPED = "skipped", _("skipped")

    kind = models.CharField(_("job"), max_length=16, choices=Kind)
    options = models.JSONField(default=dict)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.WAITING)
    created = models.DateTimeField(_("started"), auto_now_add=True)
    finished = models.DateTimeField(_("finished"), null=True)
    summary = models.TextField(_("result"), blank=True)
    words = models.JSONField(null=True)  # the summary in the stored form of `words.Words`
    stage = models.CharField(max_length=100, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True)
    task_id = models.CharField(
        max_length=190, null=True, blank=True, unique=True
    )  # the same when Celery redelivers
    # Set while the job runs, so that the database allows one job with this lock at a time.
    lock = models.CharField(max_length=16, null=True, blank=True, unique=True)
    runner = models.CharField(max_length=150, blank=True)  # who may finish it; empty between tasks
    heartbeat = models.FloatField(default=time.time)
    deaths = models.SmallIntegerField(default=0)  # of its runners

    class Meta:
        verbose_name = _("job")
        verbose_name_plural = _("jobs")
        default_permissions = ("add", "view")

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"

    @classmethod
    def under_way(cls) -> list["Job"]:
        return [job for job in cls.objects.filter(finished=None).order_by("pk") if not job.has_died]

    @property
    def name(self) -> str:
        return str(_("undoing an import") if "undo" in self.options else self.get_kind_display())

    @property
    def result(self) -> str:
        """The summary in the active language."""
        return self.summary if self.words is None else translated(self.words)

    @property
    def is_open(self) -> bool:
        return self.finished is None

    @property
    def is_handed_on(self) -> bool:
        """A rebuild that holds its lock while Celery's workers count its shards."""
        return self.status == self.Status.RUNNING and not self.runner

    @property
    def has_died(self) -> bool:
        return time.time() - self.heartbeat > SILENT_SECONDS or _is_gone(self.runner)


class PastImport(models.Model):
    """An import of views, for as long as it can be undone. The views that it added carry its id."""

    created = models.DateTimeField(auto_now_add=True)
    files = models.TextField()
    oldest = models.BigIntegerField()  # no view of it is older, in milliseconds since 1970
    newest = models.BigIntegerField()
    kept = models.BigIntegerField()  # the views in its files
    added = models.BigIntegerField(null=True)  # those that were not stored yet; None until it has ended

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.files


def new_runner() -> str:
    return f"{secrets.token_hex(8)} {os.getpid()} {socket.gethostname()[:100]}"


def new_reservation() -> str:
    """The runner of a job whose process is still starting."""
    return secrets.token_hex(8)


def _is_gone(runner: str) -> bool:
    """On its own host, there is no need to wait for a dead process's silence."""
    if not runner.endswith(f" {socket.gethostname()[:100]}"):
        return False
    pid = int(runner.split()[1])
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return not psutil.pid_exists(pid)  # the system may hide other users' processes
    except psutil.AccessDenied:
        return False
