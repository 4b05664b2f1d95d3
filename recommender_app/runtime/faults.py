"""Keeps our faults from the visitor: each is logged once, counted, and stored for the admin."""

import logging
from threading import Lock
from types import TracebackType

from django.db.models import F
from django.utils import timezone

from recommender_app.models import Fault

logger = logging.getLogger("recommender_app")
QUIET_SECONDS = 600  # a fault that stays away for this long is logged again when it returns


class Faults:
    def __init__(self) -> None:
        self._lock = Lock()
        self._unsaved: dict[str, Fault] = {}
        self._last_seen: dict[tuple[str, type], float] = {}

    def note(self, activity: str, error: BaseException) -> None:
        now, kind = timezone.now(), (activity, type(error))
        with self._lock:
            is_new = now.timestamp() - self._last_seen.get(kind, 0) > QUIET_SECONDS
            self._last_seen[kind] = now.timestamp()
            if activity not in self._unsaved:
                self._unsaved[activity] = Fault(activity=activity)
            fault = self._unsaved[activity]
            fault.count, fault.last_seen = fault.count + 1, now
            fault.message = f"{type(error).__name__}: {error}"[:1000].replace("\0", "")
        if is_new:
            # Not an error: by default Django mails those to the admins, while the visitor waits.
            logger.warning("Kijk ook failed while %s.", activity, exc_info=error)

    def contained(self, activity: str) -> "Contained":
        return Contained(self, activity)

    def save(self) -> None:
        for activity, fault in list(self._unsaved.items()):
            count, latest = fault.count, {"message": fault.message, "last_seen": fault.last_seen}
            Fault.objects.get_or_create(activity=activity, defaults=latest)
            Fault.objects.filter(activity=activity).update(count=F("count") + count, **latest)
            with self._lock:
                fault.count -= count
                if not fault.count:
                    del self._unsaved[activity]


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
