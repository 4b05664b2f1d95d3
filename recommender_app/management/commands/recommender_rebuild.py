from argparse import ArgumentParser
from typing import Any

from recommender_app.jobs.runner.kinds import run
from recommender_app.management.base import JobCommand
from recommender_app.progress import Progress


class Command(JobCommand):
    help = "Build a model from the pages and views, and put it live."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--force", action="store_true", help="even if it is worse than the live model")

    def run(self, progress: Progress, **options: Any) -> str:
        return run("rebuild", progress, force=options["force"])
