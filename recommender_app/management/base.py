from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import translation
from tqdm import tqdm

from recommender_app.jobs.runner.failures import EXPECTED, cause_of
from recommender_app.progress import Progress, silent


class JobCommand(BaseCommand):
    """Runs a job with progress bars, and prints its summary or the reason why it stopped."""

    requires_system_checks = ["recommender_jobs"]  # the others load every view of the project

    def run(self, progress: Progress, **options: Any) -> str:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        bars = Bars()
        try:
            with translation.override(None):  # the summaries are in English throughout
                summary = self.run(bars if options["verbosity"] else silent, **options)
        except EXPECTED as error:
            raise CommandError(cause_of(error)) from error
        finally:
            bars.close()
        if options["verbosity"] and summary:
            self.stdout.write(summary)


class Bars:
    """One bar for each stage, on a terminal only."""

    def __init__(self) -> None:
        self._stage = ""
        self._bar: tqdm[Any] | None = None

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if self._bar is None or stage != self._stage:
            self.close()
            self._stage, self._bar = stage, tqdm(desc=stage, total=total, unit="", leave=False, disable=None)
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
