"""Mean server time that is added to one view on 100,000 pages, beside that on the medium site."""

from benchmarks.contenders import DELIVERIES, added_microseconds
from benchmarks.doors import Wsgi
from benchmarks.projects import Projects
from benchmarks.table import row


def run(projects: Projects) -> None:
    large, medium = added_microseconds([projects.large(), projects.medium()], Wsgi, DELIVERIES)
    for delivery in DELIVERIES:
        row(f"SQLite, WSGI, {delivery}", large[delivery], "the medium site", medium[delivery], "µs")
