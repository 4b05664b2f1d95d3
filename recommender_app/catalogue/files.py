"""Opens the files that webmasters import."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import IO

from recommender_app.reporting import JobError


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """The bytes of a plain or gzipped file. What goes wrong in reading it becomes a message."""
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (OSError, EOFError, zlib.error) as error:
        raise JobError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def lines(path: Path, longest: int) -> Iterator[str]:
    with opened(path) as file:
        text = TextIOWrapper(file, encoding="utf-8-sig", newline="")
        try:
            for number, line in enumerate(iter(partial(text.readline, longest + 1), ""), 1):
                if len(line) > longest:
                    raise JobError(f"{path}, line {number}: longer than the limit of {longest:,} characters.")
                yield line
        except UnicodeDecodeError as error:
            raise JobError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
