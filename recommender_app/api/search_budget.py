"""Limits the time that a worker spends on searching all paths for the patterns of anonymous callers."""

import time
from threading import Lock

from recommender_app.serving.box import Box
from recommender_app.store.model_files import Loaded

PATHS_A_MINUTE = 2_000_000  # for all callers together, since one caller may have many addresses
FEWEST_PATHS = 10_000  # that a search counts as: a long pattern takes time on a site of any size


class SearchBudget:
    def __init__(self) -> None:
        self._minute, self._spent = 0, 0
        self._lock = Lock()

    def affordable(self, box: Box, loaded: Loaded) -> Box:
        """The box, or an empty one if its patterns have to wait. Its view is then still recorded."""
        new = {pattern for pattern in box.selection.only if not loaded.built_paths.is_quick(pattern)}
        if not new or not box.size:
            return box
        if not self._spend(len(new) * max(len(loaded.model.pages), FEWEST_PATHS)):
            return box._replace(size=0)
        for pattern in new:
            loaded.matching(pattern)  # now, so that the next box with this pattern costs nothing
        return box

    def _spend(self, paths: int) -> bool:
        """The last search of a minute may overdraw, so that a site of any size gets its first."""
        with self._lock:
            if (minute := int(time.monotonic() // 60)) != self._minute:
                self._minute, self._spent = minute, 0
            if self._spent >= PATHS_A_MINUTE:
                return False
            self._spent += paths
            return True
