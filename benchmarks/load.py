"""Thirty seconds of load on gunicorn with two workers. The visitors share the machine with it."""

from statistics import quantiles

from benchmarks.projects import Projects
from benchmarks.servers import gunicorn, visit_all
from benchmarks.table import row

SECONDS = 30


def run(projects: Projects) -> None:
    waits = []
    for with_app in (True, False):
        with gunicorn(projects.medium(), with_app) as server:
            waits.append(visit_all(projects.medium(), server, with_app, SECONDS))
            print(f"  (the visitors opened {len(waits[-1]):,} pages)")
    ours, theirs = waits
    row(
        "Page views, each with its report",
        len(ours) / SECONDS,
        "without the app",
        len(theirs) / SECONDS,
        "/s",
    )
    for name, place in (("median", 49), ("99th percentile", 98)):
        with_app_ms, without_ms = (quantiles(times, n=100)[place] * 1000 for times in waits)
        row(f"Wait for a page, {name}", with_app_ms, "without the app", without_ms, "ms")
