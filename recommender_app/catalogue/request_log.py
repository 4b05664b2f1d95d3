"""Keeps our own requests out of the log, in which httpx writes a dozen lines for each."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# A logger's filters do not apply to the loggers below it, so each is named.
LOGGERS = ("httpx", *(f"httpcore.{part}" for part in ("connection", "http11", "http2", "proxy", "socks")))

_is_ours = ContextVar("is_ours", default=False)


@contextmanager
def unlogged() -> Iterator[None]:
    """Holds for this thread only, so the site's own use of httpx is logged as ever."""
    token = _is_ours.set(True)
    try:
        yield
    finally:
        _is_ours.reset(token)


def _is_wanted(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.WARNING or not _is_ours.get()


for name in LOGGERS:
    logging.getLogger(name).addFilter(_is_wanted)
