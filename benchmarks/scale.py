"""A rebuild and a web worker on a site of 100,000 pages, beside their limits."""

import resource
import time
from pathlib import Path

from benchmarks.projects import Project, Projects, command
from benchmarks.servers import gunicorn, visit_all
from benchmarks.table import row


def run(projects: Projects) -> None:
    seconds = {}
    for name, project in {
        "the medium site": projects.medium(),
        "1 million views": projects.generated(100_000, 1_000_000),
        "10 million views": projects.large(),
    }.items():
        with project.process() as call:
            seconds[name], peak, size = call(_rebuild)
        row(f"Rebuild, {name}", seconds[name], "limit", 180, "s")
        row(f"  its peak memory (the model is {size:,.0f} MB)", peak, "limit", 4000, "MB")
    row(
        "Ten times the views", seconds["10 million views"], "1 million views", seconds["1 million views"], "s"
    )
    row("Private memory of each web worker", _private_memory(projects.large()), "limit", 50, "MB")


def _rebuild() -> tuple[float, float, float]:
    from recommender_app.models import State, blobs

    start = time.perf_counter()
    command("recommender_rebuild")
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    size = blobs.Chunk.objects.filter(blob__build=State.read().live).count() * blobs.CHUNK_BYTES
    return seconds, peak * 1024 / 1e6, size / 1e6


def _private_memory(project: Project) -> float:
    """What the app adds to a worker, once the workers have filled their caches."""
    used = []
    for with_app in (False, True):
        with gunicorn(project, with_app) as server:
            visit_all(project, server, with_app, seconds=90 if with_app else 20)
            workers = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
            used.append(max(map(_unshareable, workers)))
    print(f"  A worker without the app has {used[0]:,.0f} MB.")
    return used[1] - used[0]


def _unshareable(pid: str) -> float:
    """Pages of the mapped model are not counted: they are the file's, whoever touched them first."""
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("Anonymous:")) * 1024 / 1e6
