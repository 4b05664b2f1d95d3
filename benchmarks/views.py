"""Mean server time that is added to one view of a 40 KB page, writes included, beside the peer's."""

from dataclasses import replace

from benchmarks import postgresql
from benchmarks.contenders import BARE, DELIVERIES, Case, Door, added_microseconds
from benchmarks.doors import Asgi, Wsgi
from benchmarks.projects import Project, Projects
from benchmarks.table import row

PAGES = {"boxed": "a list", "cards": "cards", "filtered": "two filtered boxes"}


def run(projects: Projects) -> None:
    for door in (Wsgi, Asgi):
        _compare("SQLite", projects.medium(), door)
    if reason := postgresql.why_unreachable():
        print(f"  PostgreSQL was NOT measured. Set PGHOST, PGPORT and PGUSER to reach one.\n  {reason}")
        return
    with projects.medium_on_postgresql() as project:
        _compare("PostgreSQL", project, Wsgi)
        # Under ASGI each request has a new thread, so only a pool keeps its connection.
        _compare("PostgreSQL", replace(project, is_pooled=True), Asgi)


def _compare(database: str, project: Project, door: Door) -> None:
    templates = PAGES if door is Wsgi else ["boxed"]
    cases = [Case(delivery, template) for template in templates for delivery in DELIVERIES]
    cases += [Case("script", "cards", scrolls=True)] if door is Wsgi else []
    peers = {case: Case("peer", "peer" if case.template == "boxed" else "peer_cards") for case in cases}
    (added,) = added_microseconds([project], door, [*dict.fromkeys(peers.values()), *cases])
    for case in cases:
        work = f"{database}, {door.__name__.upper()}, {case.by}, {PAGES[case.template]}"
        row(work + ", scrolled to" * case.scrolls, added[case], "the peer", added[peers[case]], "µs")
    print(f"  (the bare page takes {added[BARE]:,.0f} µs)")
