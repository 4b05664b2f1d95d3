from argparse import ArgumentParser
from typing import Any

from recommender_app.jobs.runner.kinds import run
from recommender_app.management.base import JobCommand
from recommender_app.progress import Progress


class Command(JobCommand):
    help = "Fill and refresh the catalogue from the running site."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--accept", action="store_true", help="apply a large change that is held back")

    def run(self, progress: Progress, **options: Any) -> str:
        return run("crawl", progress, accept=options["accept"])
