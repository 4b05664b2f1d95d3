"""Starts a job from a request: through Celery where that is set up, and as a subprocess elsewhere."""

import os
import secrets
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from logging import getLogger
from pathlib import Path
from threading import Thread
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.db import connections, transaction

from recommender_app.conf import under_test_runner
from recommender_app.jobs.runner import uploads
from recommender_app.jobs.runner.kinds import carry_out
from recommender_app.jobs.runner.lock import DIED, give_up
from recommender_app.models import Job, database
from recommender_app.progress import JobError

KEY_VARIABLE = "KIJKOOK_UPLOAD_KEY"


def launch(kind: str, options: dict[str, Any] | None = None, files: Sequence["File[bytes]"] = ()) -> Job:
    job = Job.objects.create(kind=kind, options=options or {}, task_id=str(uuid4()))
    key = secrets.token_hex(32) if files else ""
    uploads.store(job, files, key)
    if under_test_runner():  # another process would work on the real database
        with suppress(JobError):
            carry_out(job, upload_key=key)
    else:
        transaction.on_commit(lambda: _start(job, key), database())
    return job


def uses_celery() -> bool:
    """A project that uses Celery makes its app when Django starts."""
    return "celery" in sys.modules and bool(sys.modules["celery"].current_app.conf.broker_url)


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
        hint = " Is Celery's broker running?" if uses_celery() else ""
        give_up(job, f"The job could not be started: {type(error).__name__}.{hint}")


def _send(job: Job, key: str) -> None:
    from recommender_app import tasks

    task = getattr(tasks, "import_files" if job.kind == Job.Kind.IMPORT else job.kind)
    arguments = {"upload_key": key} if key else {}
    task.apply_async(kwargs=arguments, kwargsrepr="{}", task_id=job.task_id, retry=False, ignore_result=True)


def _spawn(job: Job, key: str) -> None:
    process = start_command("recommender_run_job", str(job.pk), environment={KEY_VARIABLE: key})

    def watch() -> None:
        if process.wait():
            give_up(job, DIED)
            connections.close_all()

    Thread(target=watch, name="kijkook job", daemon=True).start()
