from typing import Any

from recommender_app.management.base import JobCommand
from recommender_app.progress import Progress
from recommender_app.runtime.worker import worker


class Command(JobCommand):
    help = "Look for new pages, for this host's web workers to fetch. They start this themselves."

    def run(self, progress: Progress, **options: Any) -> str:
        worker().live.read_file()
        if snapshot := worker().live.latest():
            worker().rechecks.look(snapshot)
        return ""
