"""A queue in the host's folder. Each process appends to a file of its own, so it never waits for another."""

import json
import os
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from threading import RLock
from typing import Any

SECONDS_PER_FILE = 30
MOST_UNWRITTEN = 100_000

Entry = Any  # whatever JSON can hold


class Spool:
    """An entry leaves only after it has been handled. If the handler's process dies, it is handled again."""

    def __init__(self, name: str, folder: Callable[[], Path]) -> None:
        self.name, self._folder = name, folder
        self.unwritten: deque[Entry] = deque()  # waits in memory while the disk refuses it
        self.error: OSError | None = None  # why it does
        self.lost = 0
        self.has_backlog = False  # whether the last `taking` left entries behind
        self._path: Path | None = None
        self._file: FileIO | None = None
        self._period = 0
        self._writing = RLock()  # a signal handler may interrupt its own thread's write
        self._offsets: dict[str, int] = {}

    def add(self, entry: Entry) -> None:
        if not self.unwritten and self._write(entry):
            return
        if len(self.unwritten) < MOST_UNWRITTEN:
            self.unwritten.append(entry)
        else:
            self.lost += 1

    def close(self) -> None:
        """The next entry opens the file again, also if it has been removed meanwhile."""
        with self._writing:
            file, self._file = self._file, None
            if file:
                file.close()

    def write_unwritten(self) -> None:
        with self._writing:
            while self.unwritten and self._write(self.unwritten[0]):
                self.unwritten.popleft()

    @contextmanager
    def taking_unwritten(self) -> Iterator[list[Entry]]:
        with self._writing:
            entries = [self.unwritten.popleft() for _ in range(len(self.unwritten))]
        try:
            yield entries
        except Exception:
            self.unwritten.extendleft(reversed(entries))
            raise

    @contextmanager
    def taking(self, most_bytes: int) -> Iterator[list[Entry]]:
        """The oldest entries of all processes, at least one if there are any. For one process at a time."""
        folder, entries = self._folder(), list[Entry]()
        paths = sorted(folder.glob(f"{self.name}-*.jsonl"))
        before = self._read_offsets(folder) if paths else {}
        offsets = {path.name: before.get(path.name, 0) for path in paths}
        finished = []
        for path in paths:
            if most_bytes <= 0:
                break
            lines = _lines(path, offsets[path.name], most_bytes)
            entries += self._parsed(lines)
            offsets[path.name] += (size := sum(map(len, lines)))
            most_bytes -= size
            if (
                most_bytes > 0 and int(path.name.split("-")[1]) < _period() - 1
            ):  # nobody writes to it any more
                finished.append(path)
        self.has_backlog = most_bytes <= 0
        yield entries
        if offsets != before:
            self._write_offsets(folder, offsets)
        for path in finished:
            with suppress(OSError):
                path.unlink()

    def _write(self, entry: Entry) -> bool:
        line = f"{json.dumps(entry)}\n".encode()
        with self._writing:
            try:
                if self._period != _period():
                    self.close()
                self._file = self._file or self._open()
                if (written := self._file.write(line)) < len(line):
                    self._file.truncate(os.fstat(self._file.fileno()).st_size - written)
                    raise OSError("No space left on device")
            except OSError as error:
                self.error = error
                return False
        return True

    def _open(self) -> FileIO:
        """A new file gets a new name, or the keeper would skip as much as it has read of the old one."""
        if self._period != _period() or not (self._path and self._path.exists()):
            self._period = _period()
            self._path = self._folder() / f"{self.name}-{self._period}-{secrets.token_hex(6)}.jsonl"
        return FileIO(self._path, "a")

    def _parsed(self, lines: list[bytes]) -> Iterator[Entry]:
        for line in lines:
            try:
                yield json.loads(line.decode())
            except ValueError:  # garbled by a power cut
                self.lost += 1

    def _read_offsets(self, folder: Path) -> dict[str, int]:
        """How much of each file has been handled, by this process or an earlier one."""
        try:
            stored = json.loads((folder / f"{self.name}.offsets").read_text())
        except (OSError, ValueError):
            stored = {}
        return {name: max(stored.get(name, 0), self._offsets.get(name, 0)) for name in stored | self._offsets}

    def _write_offsets(self, folder: Path, offsets: dict[str, int]) -> None:
        self._offsets = offsets
        with suppress(OSError):  # on a full disk, memory will do
            (folder / f"{self.name}.offsets").write_text(json.dumps(offsets))


def _period() -> int:
    return int(time.time() // SECONDS_PER_FILE)


def _lines(path: Path, offset: int, most_bytes: int) -> list[bytes]:
    """Leaves a last line that is still being written."""
    with path.open("rb") as file:
        file.seek(offset)
        return [line for line in file.readlines(most_bytes) if line.endswith(b"\n")]
