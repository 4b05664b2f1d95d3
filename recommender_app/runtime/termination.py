"""Gets a word in before SIGTERM ends the process without running `atexit`."""

import signal
import threading
from collections.abc import Callable
from types import FrameType


def before_termination(callback: Callable[[], None]) -> None:
    if threading.current_thread() is not threading.main_thread():
        return
    previous = signal.getsignal(signal.SIGTERM)
    # uvicorn finishes its requests and then raises the signal again. Other servers exit normally.
    if previous is not signal.SIG_DFL and not getattr(previous, "__module__", "").startswith("uvicorn"):
        return

    def handle(number: int, frame: FrameType | None) -> None:
        callback()
        if callable(previous):
            previous(number, frame)
        else:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    signal.signal(signal.SIGTERM, handle)
