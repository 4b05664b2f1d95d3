"""A web worker's three threads. Unless it is the keeper, they only read and write the host's folder."""

import time
from contextlib import suppress

from recommender_app.runtime.faults import Faults, logger, store_faults
from recommender_app.runtime.keeper import STOPPING_SECONDS, Keeper, note_failure, storing_fails
from recommender_app.runtime.live import Live
from recommender_app.runtime.loop import Loop
from recommender_app.runtime.rechecks import Rechecks
from recommender_app.runtime.recording import store_views
from recommender_app.runtime.slow_work import SlowWork
from recommender_app.runtime.spool import Spool
from recommender_app.store.folder import private_folder

FOLLOW_SECONDS = 0.25
KEEP_SECONDS = 0.5
COLD_START_SECONDS = 0.3


class Background:
    def __init__(self, live: Live, views: Spool, faults: Faults, rechecks: Rechecks) -> None:
        self.is_stopping = False
        self._live, self._views, self._faults = live, views, faults
        self._keeper, self._slow_work = Keeper(views, faults), SlowWork(rechecks, faults)
        self._handlers = {
            views: store_views,
            faults.spool: store_faults,
            rechecks.suspects: rechecks.fetch_suspects,
            rechecks.refreshes: rechecks.fetch_refreshes,
            rechecks.looks: lambda entries: None,
        }
        self._following = Loop("follow", self._follow, FOLLOW_SECONDS)
        self._keeping = Loop("keep", self._keep, KEEP_SECONDS)
        self._working = Loop("slow work", self._do_slow_work, KEEP_SECONDS)

    def start(self) -> None:
        self._follow()
        for loop in (self._following, self._keeping, self._working):
            loop.start()
        if not self._is_ready():
            with suppress(OSError):
                self._await_cold_start()

    def stop(self) -> None:
        """Store what is left, since the host's disk may go with it. While storing fails, that is no use."""
        self.is_stopping = True
        with suppress(OSError):
            if self._views.unwritten:
                self._working.wake().wait(STOPPING_SECONDS)
            if not storing_fails() and not self._keeping.wake().wait(STOPPING_SECONDS):
                note_failure()
            if storing_fails(0):
                logger.warning("Kijk ook is stopping while views wait in %s.", private_folder())
        if self._views.unwritten:
            logger.warning(
                "Kijk ook is stopping with %d views that it cannot keep.", len(self._views.unwritten)
            )

    def _is_ready(self) -> bool:
        snapshot = self._live.trusted()
        return bool(snapshot and (snapshot.loaded or not snapshot.facts.live_build))

    def _await_cold_start(self) -> None:
        """Gives the first page on a host its box. One moment counts for all workers, also in an outage."""
        mark = private_folder() / "cold-start"
        with suppress(FileExistsError):
            mark.touch(exist_ok=False)
        deadline = min(mark.stat().st_mtime, time.time()) + COLD_START_SECONDS
        while not self._is_ready() and time.time() < deadline:
            self._following.wake().wait(COLD_START_SECONDS)
            time.sleep(0.005)

    def _follow(self) -> None:
        self._keeper.connection.cut_if_hanging()
        self._slow_work.connection.cut_if_hanging()
        with self._faults.contained("reading the host's folder"):
            self._live.read_file()
            if self._is_ready():
                (private_folder() / "cold-start").unlink(missing_ok=True)
        for spool in self._handlers:
            with self._faults.contained("writing views to disk"):
                spool.close()
                spool.write_unwritten()
                self._faults.note_trouble_of(spool)

    def _keep(self) -> None:
        with self._faults.contained("storing views"):
            if self.is_stopping:
                self._keeper.hand_in()
            elif self._keeper.lock.acquire():
                with self._faults.contained("reading the rules"):
                    self._share_facts()
                self._keeper.store()
            else:
                self._keeper.connection.close()  # if it was the keeper until the folder was removed

    def _share_facts(self) -> None:
        before = self._keeper.facts
        self._keeper.share_facts()
        if self._keeper.facts is not before:
            self._following.wake()
            self._working.wake()

    def _do_slow_work(self) -> None:
        if any(spool.unwritten for spool in self._handlers):
            self._slow_work.take_unwritten(self._handlers)
        # While the rules cannot be read, this would only add a connection that waits.
        if (facts := self._keeper.fresh_facts()) and not self.is_stopping:
            if facts.lacks_live_model and self._slow_work.copy_model(facts):
                self._keeping.wake()
            self._slow_work.recheck()
