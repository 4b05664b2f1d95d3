"""Reads logs a block at a time, and keeps only a few numbers for each view."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import polars as pl
from django.utils.translation import gettext_noop

from recommender_app.importing.advice import on_unknown_format
from recommender_app.importing.logs import layouts, recorded, sessions
from recommender_app.importing.logs.format_strings import layout_of
from recommender_app.importing.logs.proxies import refuse_if_proxied
from recommender_app.importing.logs.sieve import Sieve, marked
from recommender_app.importing.pages import PageFinder
from recommender_app.importing.summary import ImportSummary, outline
from recommender_app.progress import JobError, Progress
from recommender_app.words import either
from recommender_app.words import words as _

BLOCKS_PER_BATCH = 32
# With fewer views than this, one keen reader would pass for a proxy.
ENOUGH_VIEWS, ENOUGH_IN_ONE_FILE = 50, 1000
SCHEMA = pl.Schema(
    {
        "number": pl.UInt32(),
        "time": pl.Int64(),
        "page": pl.Int64(),
        "address": pl.UInt64(),
        "agent": pl.UInt64(),
        "file": pl.UInt32(),
    }
)


class LogReader:
    def __init__(
        self,
        pages: PageFinder,
        site: str | None,
        log_format: str | None,
        summary: ImportSummary,
        progress: Progress,
    ) -> None:
        self._given = layout_of(log_format) if log_format else None
        self._sieve, self._summary, self._progress = Sieve(pages, site, summary), summary, progress
        self._paths: list[Path] = []
        self._files: list[pl.DataFrame] = []

    def read(self, path: Path, first_lines: list[str], blocks: Iterable[str]) -> None:
        layout = self._given or layouts.detect(path, first_lines)
        parts: list[pl.DataFrame] = []
        has_agents = False
        for lines in _ahead(lambda batch: marked(layout.parse(batch)), _numbered(blocks)):
            if not parts:
                self._refuse_if_foreign(path, lines)
            # Some servers write a dash for every agent. Elsewhere, only programs send none.
            has_agents = has_agents or bool((lines["agent"] != "").any())
            parts.append(self._sieve.views(path, lines, layout.time_pattern, has_agents))
            self._summary.lines += len(lines)
            self._progress("Reading", self._summary.lines, None)
        if any(map(len, parts)):
            if not has_agents:
                self._summary.gaps.add(_("A log names no user agents, so only behaviour gave its bots away."))
            if not layout.has_statuses:
                self._summary.gaps.add(
                    _("A log has no known key for the status, so its errors count as views.")
                )
            views = pl.concat(parts).with_columns(file=pl.lit(len(self._paths), pl.UInt32))
            if len(views) >= ENOUGH_IN_ONE_FILE:
                refuse_if_proxied(path, views)
            self._paths.append(path)
            self._files.append(views)

    def sessions(self) -> pl.DataFrame:
        """The session number, time and page of the views in all logs, in order of session and time."""
        views = sessions.cut(self._take_all())
        for reason, test in (
            (gettext_noop("repeats another line"), sessions.are_repeats),
            (gettext_noop("from a client that behaves like a crawler"), sessions.are_crawled),
            (gettext_noop("from a period that the site recorded itself"), recorded.are_recorded),
        ):
            unwanted = test(views)
            if unwanted.any():
                first = views.row(unwanted.arg_true()[0], named=True)
                path = self._paths[first["file"]]
                self._summary.skip(reason, path, first["number"], count=int(unwanted.sum()))
                views = views.filter(~unwanted)
        return views.select("session", "time", "page")

    def _take_all(self) -> pl.DataFrame:
        # Oldest first, for the order of views within the second in which a log was rotated.
        self._files.sort(key=lambda views: (views["time"].min(), views["time"].max()))
        views = pl.concat([SCHEMA.to_frame(), *self._files])
        is_checked = len(self._files) == 1 and len(views) >= ENOUGH_IN_ONE_FILE
        self._files.clear()
        if len(views) >= ENOUGH_VIEWS and not is_checked:
            refuse_if_proxied(self._paths[0] if len(self._paths) == 1 else _("these logs"), views)
        return views

    def _refuse_if_foreign(self, path: Path, lines: pl.DataFrame) -> None:
        is_understood = pl.all_horizontal(pl.col("time", "status").is_not_null())
        if lines.select((is_understood & pl.coalesce("address", "forwarded").is_not_null()).any()).item():
            return
        written = lines.filter(pl.col("line").str.contains(r"^\s*[^#\s]"))
        if len(written):
            number, line = written["number"][0], written["line"][0]
            cause = (
                "does not match --log-format"
                if self._given
                else "has no header row with the columns session, time and url, and is no log in a known "
                "format. Describe a log with --log-format, or add --pages for a file of pages"
            )
            terminal = f"{path} {cause}. Line {number} has the form {outline(line)!r}."
            raise JobError(either(terminal, on_unknown_format(path, line, has_format=bool(self._given))))


def _numbered(blocks: Iterable[str]) -> Iterator[pl.DataFrame]:
    texts = (pl.Series("line", [block.removesuffix("\n")]) for block in blocks if block)
    before = 0
    while batch := list(islice(texts, BLOCKS_PER_BATCH)):
        lines = pl.concat(batch).str.split("\n").explode()
        yield lines.to_frame().with_row_index("number", before + 1)
        before += len(lines)


def _ahead(
    function: Callable[[pl.DataFrame], pl.DataFrame], batches: Iterable[pl.DataFrame]
) -> Iterator[pl.DataFrame]:
    """Like `map`, but another core works on the next batch while the caller has this one."""
    with ThreadPoolExecutor(1) as pool:
        pending = []
        for batch in batches:
            pending.append(pool.submit(function, batch))
            if len(pending) > 1:
                yield pending.pop(0).result()
        yield from (last.result() for last in pending)
