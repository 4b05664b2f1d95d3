import json
from argparse import ArgumentParser
from datetime import datetime
from typing import Any

from django.utils import timezone

from recommender_app.jobs.runner.kinds import run
from recommender_app.management.base import JobCommand
from recommender_app.models import Evaluation, database
from recommender_app.progress import Progress


def date(text: str) -> float:
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or timezone.get_default_timezone()).timestamp()


class Command(JobCommand):
    help = "Learn from the older sessions, replay the newer ones, and compare strategies."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--strategy",
            nargs="+",
            action="extend",
            metavar="NAME",
            help="a name or dotted path, perhaps with options: exploratory:selection=greedy (default: all)",
        )
        parser.add_argument("--size", nargs="+", action="extend", type=int, help="tips in a box (default: 3)")
        split = parser.add_mutually_exclusive_group()
        split.add_argument(
            "--share", type=float, default=0.75, help="of sessions to learn from (default: 0.75)"
        )
        split.add_argument("--until", type=date, help="learn from the views before this, such as 2026-03-14")
        parser.add_argument(
            "--sessions", type=int, help="the most to replay (default: 4000; 1000 in a sweep)"
        )
        parser.add_argument("--sweep", action="store_true", help="try deltas and selections of exploratory")
        parser.add_argument("--json", action="store_true", help="print the result as JSON")

    def run(self, progress: Progress, **options: Any) -> str:
        given = {name: options[name] for name in ("share", "until", "sessions", "sweep")}
        table = run(
            "evaluate", progress, strategies=options["strategy"] or (), sizes=options["size"] or [3], **given
        )
        if options["json"]:
            self.stdout.write(json.dumps(Evaluation.objects.using(database()).latest("pk").result, indent=2))
        return "" if options["json"] else table
