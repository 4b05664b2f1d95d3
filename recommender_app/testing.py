"""Under a test runner the app shows no box and records nothing. This is for tests that want it to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

from recommender_app.runtime.allowances import Allowances
from recommender_app.runtime.faults import store_faults
from recommender_app.runtime.recording import store_views
from recommender_app.runtime.worker import Worker, replace_worker

EVERYTHING = 2**30


@contextmanager
def recommender_enabled() -> Iterator[Callable[[], None]]:
    """Show boxes and record views, without threads.

    Yields a function that stores the views so far and loads the latest model and rules.
    """
    with TemporaryDirectory() as folder:
        manual = Worker(lambda: Path(folder))
        manual.is_manual, manual.live.trusted_seconds = True, inf
        previous, allowances = replace_worker(manual), Allowances()
        try:
            _sync(manual, allowances)
            yield lambda: _sync(manual, allowances)
        finally:
            replace_worker(previous)
            for spool in (manual.views, manual.faults.spool, *manual.rechecks.spools):
                spool.close()


def _sync(manual: Worker, allowances: Allowances) -> None:
    """What a web worker's threads do, at once and on the caller's connection."""
    rechecks = manual.rechecks
    with manual.views.taking(EVERYTHING) as views:
        store_views(views, allowances)
    rechecks.check_suspects()
    if rechecks.claim_look() and (snapshot := manual.live.latest()):
        rechecks.look(snapshot)
    while rechecks.check_refreshes():
        pass
    with manual.faults.spool.taking(EVERYTHING) as faults:
        store_faults(faults)
    manual.live.read_database()
