"""Under a test runner the app shows no box and records nothing. This is for tests that want it to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from recommender_app.runtime.worker import Worker, replace_worker


@contextmanager
def recommender_enabled() -> Iterator[Callable[[], None]]:
    """Show boxes and record views, without threads.

    Yields a function that stores the views so far and loads the latest model and rules.
    """
    manual = Worker()
    manual.is_manual = True
    manual.live.trusted_seconds = float("inf")
    previous = replace_worker(manual)
    try:
        manual.sync()
        yield manual.sync
    finally:
        replace_worker(previous)
