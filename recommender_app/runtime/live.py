"""Keeps this process's snapshot up to date."""

import time
from threading import Lock

from recommender_app.models import Build, State, database
from recommender_app.runtime.snapshot import Snapshot, read_snapshot
from recommender_app.store import builds
from recommender_app.store.loaded import Loaded

POLL_SECONDS = 1.0
# Older rules may miss a withdrawal, so no box is made from them.
TRUSTED_SECONDS = 5.0


class Live:
    def __init__(self) -> None:
        self.snapshot: Snapshot | None = None
        self.is_outdated = False  # by a change that this process made
        self.trusted_seconds = TRUSTED_SECONDS
        self._checked = float("-inf")
        self._loaded: Loaded | None = None
        self._refreshing = Lock()

    @property
    def age(self) -> float:
        return time.monotonic() - self._checked

    def trusted(self) -> Snapshot | None:
        return self.snapshot if self.age < self.trusted_seconds else None

    def lacks_model(self) -> bool:
        """Whether the live model, when last checked, was another than the loaded one."""
        return bool(self.snapshot and self.snapshot.state.live_id != (self._loaded and self._loaded.build.pk))

    def refresh_rules(self) -> None:
        """One small query, unless something changed."""
        with self._refreshing:
            started, self.is_outdated = time.monotonic(), False
            state, previous = State.read(), self.snapshot
            is_same = previous and previous.state.stamp == state.stamp and previous.loaded is self._loaded
            if not previous or not is_same or time.time() >= previous.lapses:
                self.snapshot = read_snapshot(state, self._loaded, previous)
            self._checked = started

    def refresh(self) -> None:
        """Also loads the live model. That may take seconds, during which the rules can still be refreshed."""
        state = State.read()
        build = Build.objects.using(database()).filter(pk=state.live_id).first() if state.live_id else None
        try:
            if not (build and self._loaded and _same(build, self._loaded.build)):
                self._loaded = Loaded(build, builds.load(build)) if build else None
        finally:
            self.refresh_rules()  # without the model, views can still be recorded


def _same(one: Build, other: Build) -> bool:
    return (one.pk, one.created) == (other.pk, other.created)  # an id returns after a restored backup
