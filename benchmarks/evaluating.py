"""The offline test of every strategy on the medium site."""

import time

from benchmarks.projects import Projects, command
from benchmarks.table import row


def run(projects: Projects) -> None:
    with projects.medium().process() as call:
        start = time.perf_counter()
        call(command, "recommender_evaluate")
        row("recommender_evaluate", time.perf_counter() - start, "limit", 120, "s")
