"""Opens the files that webmasters import."""

import gzip
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from io import BufferedReader, StringIO, TextIOWrapper
from pathlib import Path
from typing import cast

from recommender_app.progress import JobError
from recommender_app.words import either
from recommender_app.words import words as _

STANDARD_INPUT = Path("-")
BLOCK = 2**19  # larger ones are slower: each would be fresh memory from the system


def refusal(path: Path, line: int, reason: object) -> JobError:
    return JobError(_("%(file)s, line %(line)s: %(reason)s.", file=path, line=str(line), reason=reason))


def blocks(path: Path, longest: int, errors: str = "strict") -> Iterator[str]:
    """The text in large pieces of whole lines, with \\n for any kind of line end."""
    lines_before = 0
    with _opened(path, errors) as text:
        while block := text.read(BLOCK) + text.readline(longest + 1):
            if (start := _start_of_long_line(block, longest)) is not None:
                number = lines_before + block.count("\n", 0, start) + 1
                raise refusal(path, number, _("longer than the limit of %(most)s characters", most=longest))
            lines_before += block.count("\n")
            yield block


def lines(path: Path, longest: int) -> Iterator[str]:
    return split(blocks(path, longest))


def split(blocks: Iterable[str]) -> Iterator[str]:
    for block in blocks:
        yield from StringIO(block)


@contextmanager
def _opened(path: Path, errors: str) -> Iterator[TextIOWrapper]:
    """A plain or gzipped file. What goes wrong in reading it becomes a message."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as source:
            file = cast(BufferedReader, source)
            is_gzip = file.peek(1).startswith(b"\x1f")  # a pipe promises no more than one byte
            text = TextIOWrapper(gzip.GzipFile(fileobj=file) if is_gzip else file, "utf-8-sig", errors)
            try:
                yield text
            finally:
                text.detach()  # or else it would close standard input
    except UnicodeDecodeError as error:
        raise JobError(_("%(file)s is not UTF-8 text. Save it as UTF-8.", file=path)) from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        screen = _("%(file)s is damaged or incomplete (%(cause)s). Get a new copy.", file=path, cause=cause)
        raise JobError(either(f"{path} cannot be read: {cause}.", screen)) from error


def _start_of_long_line(block: str, longest: int) -> int | None:
    start = 0
    while len(block) - start > longest:
        end = block.rfind("\n", start, start + longest + 1)
        if end < 0:
            return start
        start = end + 1
    return None
