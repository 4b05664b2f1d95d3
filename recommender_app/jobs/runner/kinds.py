"""Every job by its name. Each is imported when it runs, so that a web worker loads none."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from django.utils.module_loading import import_string

from recommender_app.jobs.runner import uploads
from recommender_app.jobs.runner.lock import Run
from recommender_app.models import Job
from recommender_app.progress import Progress, silent

FUNCTIONS = {
    "crawl": "crawl.crawl",
    "rebuild": "rebuild.build.rebuild",
    "import": "imports.import_files",
    "evaluate": "evaluate.evaluate",
    "count": "rollup.count",
    "prune": "prune.prune",
}


def run(kind: str, progress: Progress = silent, **options: Any) -> str:
    """Run a job in this process, and return its summary."""
    return carry_out(Job.objects.create(kind=kind), progress, **options)


def carry_out(job: Job, progress: Progress = silent, upload_key: str = "", **options: Any) -> str:
    running = Run(job, progress)
    running.claim_in_turn()
    return work_on(running, upload_key, **options)


def work_on(running: Run, upload_key: str = "", **options: Any) -> str:
    """Do a job that this process has claimed."""
    job = running.job
    with running.working(), ExitStack() as stack:
        if upload_key:
            options["paths"] = stack.enter_context(uploads.restored(job, upload_key))
        function: Callable[..., str] = import_string(f"recommender_app.jobs.{FUNCTIONS[job.kind]}")
        return running.finish(function(progress=running, **job.options, **options))
