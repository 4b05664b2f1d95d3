import os
from argparse import ArgumentParser
from typing import Any

from recommender_app.jobs.runner.kinds import carry_out
from recommender_app.jobs.runner.launch import KEY_VARIABLE
from recommender_app.management.base import JobCommand
from recommender_app.models import Job, database
from recommender_app.progress import JobError, Progress


class Command(JobCommand):
    help = "Run a waiting job. The admin starts this where there is no Celery."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", type=int)

    def run(self, progress: Progress, **options: Any) -> str:
        job = Job.objects.using(database()).filter(pk=options["id"], status=Job.Status.WAITING).first()
        if not job:
            raise JobError(f"No job {options['id']} is waiting.")
        return carry_out(job, progress, os.environ.get(KEY_VARIABLE, ""))
