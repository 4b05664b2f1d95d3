from argparse import ArgumentParser
from typing import Any

from recommender_app.jobs.imports import import_files
from recommender_app.jobs.runner.kinds import run
from recommender_app.management.base import JobCommand
from recommender_app.progress import JobError, Progress

VIEW_OPTIONS = ("log_format", "date_order", "site", "add_pages")


class Command(JobCommand):
    help = "Import views from access logs, or from CSV files with the columns session, time and url."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", metavar="FILE", help="plain or gzipped; - is standard input")
        add("--log-format", metavar="FORMAT", help="an nginx log_format or an Apache LogFormat")
        add("--date-order", choices=["dmy", "mdy"], help="how to read a date such as 03/04/2026 in a CSV")
        add("--site", metavar="HOST", help="the one of the SITES that all lines are for")
        add("--add-pages", action="store_true", help="make pages of the addresses; only without SITES")
        add("--pages", action="store_true", help="the files are JSON Lines of public pages")
        add("--dry-run", action="store_true", help="read and report, but store nothing")

    def run(self, progress: Progress, **options: Any) -> str:
        given = {name: options[name] for name in VIEW_OPTIONS if options[name]}
        if given and options["pages"]:
            option = next(iter(given)).replace("_", "-")
            raise JobError(f"--{option} is for views, and does not go with --pages.")
        given |= {"paths": options["files"], "pages": options["pages"], "progress": progress}
        return import_files(dry_run=True, **given) if options["dry_run"] else run("import", **given)
