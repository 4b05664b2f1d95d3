from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from recommender_app.jobs.imports import import_pages, import_views
from recommender_app.management.base import JobCommand
from recommender_app.reporting import Progress


class Command(JobCommand):
    help = "Import views from CSV files with the columns session, time and url."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="plain or gzipped")
        parser.add_argument("--pages", action="store_true", help="the files are JSON Lines of public pages")
        parser.add_argument(
            "--date-order", choices=["dmy", "mdy"], help="how to read a date such as 03/04/2026"
        )

    def run(self, progress: Progress, **options: Any) -> str:
        if options["pages"]:
            return import_pages(options["files"], progress)
        return import_views(options["files"], options["date_order"], progress)
