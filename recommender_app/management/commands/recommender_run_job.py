import os
from argparse import ArgumentParser
from typing import Any

from recommender_app.jobs.runner.kinds import work_on
from recommender_app.jobs.runner.launch import KEY_VARIABLE
from recommender_app.jobs.runner.lock import Run, Taken
from recommender_app.management.base import JobCommand
from recommender_app.models import Job, database
from recommender_app.progress import JobError, Progress


class Command(JobCommand):
    help = "Run a waiting job. The admin and the Celery tasks start this."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", type=int)
        parser.add_argument("--reservation", help="from the task that has taken the job's lock")
        parser.add_argument("--fan-out", action="store_true", help="leave a rebuild's shards to the workers")

    def run(self, progress: Progress, **options: Any) -> str:
        reservation = options["reservation"]
        try:
            running = Run(Job.objects.using(database()).get(pk=options["id"], finished=None), progress)
            if reservation:
                running.take_over(reservation)
            else:
                running.claim_in_turn()
        except (Job.DoesNotExist, Taken):
            raise JobError(f"No job {options['id']} is waiting.") from None
        if reservation and running.job.kind == Job.Kind.REBUILD:
            from recommender_app.jobs.runner.rebuild_steps import next_step  # brings in SciPy

            return next_step(running, options["fan_out"])
        return work_on(running, os.environ.get(KEY_VARIABLE, ""))
