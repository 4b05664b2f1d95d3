from typing import Any

from recommender_app.jobs.update import update
from recommender_app.management.base import JobCommand
from recommender_app.progress import Progress


class Command(JobCommand):
    help = "Crawl, rebuild and prune: the one line for cron."

    def run(self, progress: Progress, **options: Any) -> str:
        return update(progress)
