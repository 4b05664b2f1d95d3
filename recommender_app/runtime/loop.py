from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread


class Loop(Thread):
    """A thread that repeats some work, which must not raise. Waking it is safe from a signal handler."""

    def __init__(self, name: str, work: Callable[[], None], seconds: float) -> None:
        super().__init__(name=f"kijkook {name}", daemon=True)
        self._work, self._seconds = work, seconds
        self._requests: SimpleQueue[Event] = SimpleQueue()

    def wake(self) -> Event:
        """Asks for a round at once. The event is set when that round is over."""
        self._requests.put(done := Event())
        return done

    def run(self) -> None:
        done = Event()
        while True:
            self._work()
            done.set()
            with suppress(Empty):
                done = self._requests.get(timeout=self._seconds)
