"""Keeps our faults from the visitor: each is logged once, counted, and stored for the admin."""

import logging
import time
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from types import TracebackType

from django.conf import settings
from django.db.models import F

from recommender_app.models import Fault
from recommender_app.runtime.spool import Entry, Spool

logger = logging.getLogger("recommender_app")
QUIET_SECONDS = 600  # a fault that stays away for this long is logged again when it returns


class Faults:
    def __init__(self, spool: Spool) -> None:
        self.spool = spool
        self._last_seen: dict[tuple[str, type], float] = {}

    def note(self, activity: str, error: BaseException, count: int = 1) -> None:
        now, kind = time.time(), (activity, type(error))
        if now - self._last_seen.get(kind, 0) > QUIET_SECONDS:
            # Not an error: by default Django mails those to the admins, while the visitor waits.
            logger.warning("Kijk ook failed while %s.", activity, exc_info=error)
        self._last_seen[kind] = now
        message = f"{type(error).__name__}: {error}"[:1000].replace("\0", "")
        self.spool.add([activity, message.encode(errors="replace").decode(), count, now])

    def note_disk_error(self, activity: str, error: OSError) -> None:
        self.note(activity, OSError(f"{error}. Make room, or set MODEL_DIR to another folder."))

    def note_trouble_of(self, spool: Spool) -> None:
        error, spool.error = spool.error, None
        if error:
            self.note_disk_error("writing views to disk", error)
        if lost := spool.lost:
            spool.lost -= lost
            self.note(f"keeping {spool.name}", OverflowError("They could not be kept, and are lost."), lost)

    def contained(self, activity: str) -> "Contained":
        return Contained(self, activity)


class Contained:
    """A `with` block whose exception is noted instead of raised."""

    def __init__(self, faults: Faults, activity: str) -> None:
        self.faults, self.activity = faults, activity

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> bool:
        if isinstance(error, Exception):
            self.faults.note(self.activity, error)
        return isinstance(error, Exception)


def store_faults(entries: Sequence[Entry]) -> None:
    counts, latest = Counter[str](), {}
    for activity, message, count, moment in entries:
        counts[activity] += count
        last_seen = datetime.fromtimestamp(moment, UTC if settings.USE_TZ else None)
        latest[activity] = {"message": message, "last_seen": last_seen}
    for activity in sorted(counts):
        Fault.objects.get_or_create(activity=activity, defaults=latest[activity])
        Fault.objects.filter(activity=activity).update(
            count=F("count") + counts[activity], **latest[activity]
        )
