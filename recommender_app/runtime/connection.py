"""A background thread's own connection: never from the host's pool, and never waiting for long."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import Any

from django.db import connections, transaction

from recommender_app.models import database

HANG_SECONDS = 15  # after which a connection is taken to be dead, as in a failover
CONNECT_SECONDS = 5
# A locked table must not hold up other work, nor the exit of a worker that is being recycled.
LOCK_SECONDS = 0.2
OPTIONS: dict[str, dict[str, Any]] = {
    "postgresql": {"pool": False, "connect_timeout": CONNECT_SECONDS, "application_name": "kijkook"},
    "mysql": {
        "connect_timeout": CONNECT_SECONDS,
        "read_timeout": HANG_SECONDS,
        "write_timeout": HANG_SECONDS,
    },
}


class OwnConnection:
    """For one thread. Only `cut_if_hanging` is called from another."""

    def __init__(self) -> None:
        self._wrapper: Any = None
        self._deadline = inf

    @contextmanager
    def in_use(self, seconds: float = HANG_SECONDS) -> Iterator[None]:
        """Queries in the block use this connection, which is cut if the block outlasts `seconds`."""
        self._wrapper = self._wrapper or _replace_threads_connection()
        deadline = self._deadline = time.monotonic() + seconds
        try:
            yield
        except Exception as error:
            self.close()  # the next attempt gets a fresh one
            if time.monotonic() > deadline:
                raise TimeoutError(f"The database gave no answer in {seconds} seconds.") from error
            raise
        finally:
            self._deadline = inf

    @contextmanager
    def impatient(self) -> Iterator[None]:
        """The same, for brief work that gives up at once when it meets a lock."""
        with self.in_use(), _short_lock_waits(self._wrapper):
            yield

    def close(self) -> None:
        wrapper, self._wrapper = self._wrapper, None
        if wrapper:
            with suppress(Exception):
                wrapper.close()

    def cut_if_hanging(self) -> None:
        """PostgreSQL's driver has no timeout for reading. Shutting its socket makes the query fail."""
        wrapper = self._wrapper
        if time.monotonic() > self._deadline and wrapper and wrapper.vendor == "postgresql":
            with suppress(Exception), socket.socket(fileno=socket.dup(wrapper.connection.fileno())) as stuck:
                stuck.shutdown(socket.SHUT_RDWR)


def _replace_threads_connection() -> Any:
    alias = database()
    hosts = connections.create_connection(alias)
    options = hosts.settings_dict["OPTIONS"] | OPTIONS.get(hosts.vendor, {})
    connections[alias] = type(hosts)(hosts.settings_dict | {"OPTIONS": options}, alias)
    return connections[alias]


@contextmanager
def _short_lock_waits(wrapper: Any) -> Iterator[None]:
    milliseconds = int(LOCK_SECONDS * 1000)
    if wrapper.vendor == "postgresql":
        # For this transaction only: behind PgBouncer, a session's settings would reach the host's queries.
        with transaction.atomic(wrapper.alias), wrapper.cursor() as cursor:
            cursor.execute(
                f"SELECT set_config('lock_timeout', '{milliseconds}', true), "
                f"set_config('idle_in_transaction_session_timeout', '{HANG_SECONDS}s', true)"
            )
            yield
        return
    with wrapper.cursor() as cursor:
        if wrapper.vendor == "sqlite":
            cursor.execute(f"PRAGMA busy_timeout = {milliseconds}")
        elif wrapper.vendor == "mysql":
            cursor.execute("SET SESSION lock_wait_timeout = 1, innodb_lock_wait_timeout = 1")  # the least
    yield
