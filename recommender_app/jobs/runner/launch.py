"""Starts a job: through Celery where that is set up, and in the end always as a process of its own."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from logging import getLogger
from pathlib import Path
from threading import Thread
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.db import Error, connections, transaction

from recommender_app.conf import under_test_runner
from recommender_app.jobs.runner import uploads
from recommender_app.jobs.runner.failures import cause_of
from recommender_app.jobs.runner.kinds import work_on
from recommender_app.jobs.runner.lock import DIED, Run, Taken, give_up
from recommender_app.models import Job, database
from recommender_app.models.jobs import new_reservation
from recommender_app.progress import JobError
from recommender_app.words import joined
from recommender_app.words import words as _

KEY_VARIABLE = "KIJKOOK_UPLOAD_KEY"
BROKER_SECONDS = 3
# Redis reads the first two, and RabbitMQ the others.
BROKER_TIMEOUTS = ("socket_connect_timeout", "socket_timeout", "read_timeout", "write_timeout")


def launch(kind: str, options: dict[str, Any] | None = None, files: Sequence["File[bytes]"] = ()) -> Job:
    """Start a job from a web worker, in any thread."""
    with _leaving_no_connection():
        job = Job.objects.create(kind=kind, options=options or {}, task_id=str(uuid4()))
        key = uploads.new_key() if files else ""
        uploads.store(job, files, key)
        if under_test_runner():  # another process would work on the real database
            with suppress(JobError, Taken):
                running = Run(job)
                running.claim()
                work_on(running, key)
        else:
            transaction.on_commit(lambda: _start(job, key), database())
    return job


def keep_running(job: Job, key: str = "", may_fan_out: bool = False) -> None:
    """For a Celery task: start a process for the job, unless a living one has it."""
    reservation = new_reservation()
    try:
        Run(job).claim(reservation)
    except (Taken, JobError):  # the job's row says what became of it
        return
    arguments = [str(job.pk), f"--reservation={reservation}", *(["--fan-out"] if may_fan_out else [])]
    try:
        process = start_command("recommender_run_job", *arguments, environment={KEY_VARIABLE: key})
    except OSError as error:
        give_up(job, _("The job could not be started. %(cause)s", cause=cause_of(error)))
    else:
        Thread(target=process.wait, name="kijkook job", daemon=True).start()  # or it stays as a zombie


def uses_celery() -> bool:
    """A project that uses Celery makes its app when Django starts."""
    if "celery" not in sys.modules:
        return False
    celery_settings = sys.modules["celery"].current_app.conf
    return bool(celery_settings.broker_url) and not celery_settings.task_always_eager


def start_command(*arguments: str, environment: Mapping[str, str] = {}) -> subprocess.Popen[bytes]:
    """Start `python -m django <arguments>` for this project. It outlives the process that starts it."""
    project = {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    if settings.SETTINGS_MODULE:  # None under `override_settings`, which leaves it to the environment
        project["DJANGO_SETTINGS_MODULE"] = settings.SETTINGS_MODULE
    windows_flags = 0
    if sys.platform == "win32":
        windows_flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    return subprocess.Popen(
        [_python(), "-m", "django", *arguments],
        env={**os.environ, **project, **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        start_new_session=True,  # Windows ignores this
        creationflags=windows_flags,
    )


def _python() -> str:
    """Under uWSGI and mod_wsgi, `sys.executable` is the server, or a Python outside the project's venv."""
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    for name in (f"bin/python{version}", "bin/python3", "Scripts/python.exe", "python.exe"):
        if (path := Path(sys.prefix, name)).is_file():
            return str(path)
    return sys.executable


def _start(job: Job, key: str) -> None:
    try:
        (_send if uses_celery() else _spawn)(job, key)
    except Exception as error:
        getLogger("recommender_app").warning("Kijk ook could not start a job.", exc_info=error)
        cause = _("The job could not be started: %(error)s.", error=type(error).__name__)
        give_up(job, joined(" ", [cause, _("Is Celery's broker running?")]) if uses_celery() else cause)


def _send(job: Job, key: str) -> None:
    """Over a connection of our own, since the host's may wait for a dead broker for ever."""
    app = sys.modules["celery"].current_app
    name = "import_files" if job.kind == Job.Kind.IMPORT else job.kind
    limits = dict.fromkeys(BROKER_TIMEOUTS, BROKER_SECONDS) | {"max_retries": 0}
    with app.connection_for_write(connect_timeout=BROKER_SECONDS, transport_options=limits) as connection:
        app.send_task(
            f"recommender_app.tasks.{name}",
            kwargs={"upload_key": key} if key else {},
            kwargsrepr="{}",
            task_id=job.task_id,
            connection=connection,
            retry=False,
            ignore_result=True,
        )


def _spawn(job: Job, key: str) -> None:
    process = start_command("recommender_run_job", str(job.pk), environment={KEY_VARIABLE: key})

    def record_death() -> None:
        if process.wait():
            with suppress(Error), _leaving_no_connection():
                give_up(job, DIED)

    Thread(target=record_death, name="kijkook job", daemon=True).start()


@contextmanager
def _leaving_no_connection() -> Iterator[None]:
    """Django closes a thread's connection only at the end of a request."""
    connection = connections[database()]
    was_open = connection.connection is not None
    try:
        yield
    finally:
        if not was_open:
            connection.close()
