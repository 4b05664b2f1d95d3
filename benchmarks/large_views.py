"""Mean server time that is added to one view on 100,000 pages, beside that on the medium site."""

from benchmarks.contenders import DELIVERIES, Case, added_microseconds
from benchmarks.doors import Wsgi
from benchmarks.projects import Projects
from benchmarks.table import row
from benchmarks.views import PAGES


def run(projects: Projects) -> None:
    cases = [Case(delivery, template) for template in ("boxed", "filtered") for delivery in DELIVERIES]
    large, medium = added_microseconds([projects.large(), projects.medium()], Wsgi, cases)
    for case in cases:
        work = f"SQLite, WSGI, {case.by}, {PAGES[case.template]}"
        row(work, large[case], "the medium site", medium[case], "µs")
