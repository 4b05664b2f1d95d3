"""Keeps the requests of all threads to what the site can bear."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC
from email.utils import parsedate_to_datetime
from math import inf
from threading import Condition

FIRST_GAP, LONGEST_GAP = 0.02, 5.0  # seconds between requests, once one at a time is still too much
EASING = 0.97  # of the gap, after each good answer
CALM_ANSWERS = 200  # in a row, before one more request may run at a time


class Pace:
    def __init__(self, threads: int) -> None:
        self.delay = 0.0  # the Crawl-delay of robots.txt
        self.slowed = False
        self._most = self._allowed = threads
        self._running = self._calm = 0
        self._calm_needed = CALM_ANSWERS
        self._gap = self._next = 0.0
        self._last_end = -inf
        self._changed = Condition()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Waits until one more request may start."""
        with self._changed:
            while (wait := self._seconds_to_wait()) > 0 or self._is_full():
                self._changed.wait(wait if wait > 0 else None)
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._last_end = time.monotonic()
                self._changed.notify_all()

    def back_off(self, seconds: float = 0) -> None:
        """Go on with one request at a time, and with none for so many seconds."""
        with self._changed:
            if self._allowed > 1 and self.slowed:  # speeding up again was a mistake
                self._calm_needed *= 2
            self._allowed, self._calm, self.slowed = 1, 0, True
            self._next = max(self._next, time.monotonic() + seconds)

    def widen_gap(self) -> None:
        with self._changed:
            self._gap = min(max(2 * self._gap, FIRST_GAP), LONGEST_GAP)

    def note_good_answer(self) -> None:
        with self._changed:
            self._gap = self._gap * EASING if self._gap > FIRST_GAP / 2 else 0
            self._calm += 1
            if self._calm >= self._calm_needed and not self._gap:
                self._allowed, self._calm = min(self._allowed + 1, self._most), 0

    def _seconds_to_wait(self) -> float:
        return max(self._next, self._last_end + max(self._gap, self.delay)) - time.monotonic()

    def _is_full(self) -> bool:
        return self._running >= (1 if self.delay else self._allowed)


def seconds_asked(retry_after: str) -> float:
    """What a Retry-After header asks for, in seconds or as a date. Nonsense asks for nothing."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        moment = parsedate_to_datetime(retry_after)
        return max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return 0
