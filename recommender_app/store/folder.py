"""The private folder through which the processes of one host work together."""

import os
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO
from weakref import WeakSet

from django.core.files import locks
from django.db import connections

from recommender_app.conf import conf
from recommender_app.models import database

RETRY_SECONDS = 0.01


def private_folder() -> Path:
    """One for each user and database. It is made again if a cleaner of temporary files has removed it."""
    user = os.getuid() if hasattr(os, "getuid") else None
    own = Path(conf().MODEL_DIR or tempfile.gettempdir()) / f"kijkook-{user}"
    own.mkdir(0o700, parents=True, exist_ok=True)
    status = own.lstat()
    is_private = status.st_uid == user and stat.S_ISDIR(status.st_mode) and not status.st_mode & 0o077
    if user is not None and not is_private:
        raise PermissionError(f"{own} must be a folder that only this user can open. See MODEL_DIR.")
    folder = own / _database_name()
    folder.mkdir(0o700, exist_ok=True)
    return folder


def _database_name() -> str:
    connection = connections[database()]
    given = connection.settings_dict
    name = os.path.abspath(given["NAME"]) if connection.vendor == "sqlite" else given["NAME"]
    # Options choose a PostgreSQL schema or service, or a MySQL configuration file.
    options = [given["OPTIONS"].get(key) for key in ("options", "service", "read_default_file")]
    identity = [name, given["HOST"], given["PORT"], given["USER"], *options]
    return sha256("\n".join(map(str, identity)).encode()).hexdigest()[:16]


class HostLock:
    """One process on the host holds it at a time. The system releases it when that process dies."""

    def __init__(self, name: str) -> None:
        self.name = f"{name}.lock"
        self._file: BinaryIO | None = None

    @property
    def is_held(self) -> bool:
        return self._file is not None

    def acquire(self, seconds: float = 0) -> bool:
        """Also true if it is held already."""
        if self._file and not os.fstat(self._file.fileno()).st_nlink:
            self.release()  # its file was removed, so it keeps nobody out
        deadline = time.monotonic() + seconds
        while not self._file and not self._try() and time.monotonic() < deadline:
            time.sleep(RETRY_SECONDS)
        return self.is_held

    def release(self) -> None:
        file, self._file = self._file, None
        if file:
            with file:
                locks.unlock(file)

    @contextmanager
    def held(self, seconds: float = 0) -> Iterator[bool]:
        """Yields whether the lock could be had within this time."""
        try:
            yield self.acquire(seconds)
        finally:
            self.release()

    def _try(self) -> bool:
        file = (private_folder() / self.name).open("ab")
        if locks.lock(file, locks.LOCK_EX | locks.LOCK_NB):
            self._file = file
            _lock_files.add(file)
        else:
            file.close()
        return self.is_held


_lock_files: WeakSet[BinaryIO] = WeakSet()


def close_inherited_locks() -> None:
    """For a forked child, whose copy of a lock would outlive the parent that holds it."""
    for file in list(_lock_files):
        with suppress(OSError):
            file.close()
