"""Holds views in memory until a background thread writes them."""

from collections import deque
from itertools import islice

from recommender_app.models import View, ViewRow

CAPACITY = 100_000
BATCH = 2000


class Recorder:
    """Takes no lock, so that it is safe around signal handlers. Only one thread may flush."""

    def __init__(self) -> None:
        self._views: deque[ViewRow] = deque()
        self._corrections: deque[ViewRow] = deque()

    def __len__(self) -> int:
        return len(self._views) + len(self._corrections)

    def record(self, view: ViewRow, is_correction: bool = False) -> bool:
        """False if the buffer is full. A correction overrules what an earlier report said was shown."""
        if len(self) >= CAPACITY:
            return False
        (self._corrections if is_correction else self._views).append(view)
        return True

    def flush(self) -> None:
        """A view leaves the buffer only once it is committed. Writing it twice does no harm."""
        for waiting in (self._views, self._corrections):
            for _ in range(0, len(waiting), BATCH):
                # In one order everywhere, so that two workers with the same views cannot deadlock.
                batch = sorted(islice(waiting.copy(), BATCH))
                corrects = waiting is self._corrections
                if View.insert(batch, correct_shown=corrects) < len(batch) or corrects:
                    # Another worker may have been quicker to write a later report of the same view.
                    View.keep_earliest(batch)
                for _ in batch:
                    waiting.popleft()
