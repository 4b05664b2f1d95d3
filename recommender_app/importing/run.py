"""One import of views: first `read` every file, then `finish`."""

from itertools import chain
from pathlib import Path

import polars as pl

from recommender_app.catalogue import files
from recommender_app.catalogue.directory import Directory
from recommender_app.importing import advice, views
from recommender_app.importing.csv_views import UNDECODED, CsvReader, find_header
from recommender_app.importing.logs import merging
from recommender_app.importing.logs.reader import LogReader
from recommender_app.importing.pages import PageFinder
from recommender_app.importing.summary import ImportSummary
from recommender_app.models import PastImport
from recommender_app.progress import JobError, Progress, for_history
from recommender_app.words import either

LONGEST_LINE = 64 * 2**10
FIRST_LINES = 100
LONGEST_NAMES = 200
NOT_TEXT = (UNDECODED, *advice.ARCHIVES)


class Import:
    def __init__(
        self,
        directory: Directory,
        progress: Progress,
        *,
        date_order: str | None,
        log_format: str | None,
        site: str | None,
        add_pages: bool,
    ) -> None:
        self.summary, self.progress = ImportSummary(), progress
        self.pages = PageFinder(directory, add_pages)
        self.csv_reader = CsvReader(self.pages, site, date_order, self.summary, progress)
        self.log_reader = LogReader(self.pages, site, log_format, self.summary, progress)
        self.tables: list[views.FoundViews] = []
        self.names: list[str] = []
        self.catalogue = len(directory.pages)

    def read(self, path: Path) -> None:
        self.names.append(path.name)
        # A log holds whatever bytes clients sent, and one bad byte must not refuse it.
        blocks = files.blocks(path, LONGEST_LINE, errors="replace")
        first = next(blocks, "")
        blocks, first_lines = chain([first], blocks), first.split("\n", FIRST_LINES)[:FIRST_LINES]
        if header := find_header(path, first_lines):
            self.tables.append(self.csv_reader.read(path, header, files.split(blocks)))
        elif first.startswith(NOT_TEXT):
            terminal = f"{path} is not UTF-8 text. Unpack it, or save it as UTF-8."
            raise JobError(either(terminal, advice.on_binary_file(path, first)))
        else:
            self.log_reader.read(path, first_lines, blocks)

    def finish(self, retention_cutoff: int, dry_run: bool, needs_views: bool) -> ImportSummary:
        logged = self._with_new_pages(self.log_reader.sessions(), dry_run)
        listed = self._rows_of_tables()
        for times in (logged["time"], listed["time"]):
            self.summary.kept += len(times)
            self.summary.times += times.sort().gather([0, -1]).to_list() if len(times) else []
            self.summary.expired += int((times < retention_cutoff).sum())
        if needs_views:
            pages_seen = pl.concat([logged["page"], listed["page"]]).n_unique()
            if lack := advice.on_lack_of_views(self.summary, pages_seen, self.catalogue):
                raise JobError(lack)
        merge = merging.merge(logged)
        if dry_run:
            self.summary.added = len(merge.rows) + views.count_new(listed.unique(["session", "key"]))
        elif self.summary.kept:
            self._store(merge, listed)
        return self.summary

    def _store(self, merge: merging.Merge, listed: pl.DataFrame) -> None:
        """The record comes first, so that an import that dies halfway can be undone too."""
        times = pl.concat([pl.Series("time", self.summary.times), merge.rows["time"]]).to_numpy()
        record = PastImport.objects.create(
            files=for_history(", ".join(self.names))[:LONGEST_NAMES],
            oldest=times.min() // 1000 * 1000,  # a log's views are stored by the second
            newest=times.max() // 1000 * 1000 + 999,
            kept=self.summary.kept,
        )
        merging.join_sessions(merge.joins)
        added = sum(views.store_rows(rows, self.progress, record.pk) for rows in (merge.rows, listed))
        self.summary.added = record.added = added
        record.save()

    def _with_new_pages(self, logged: pl.DataFrame, dry_run: bool) -> pl.DataFrame:
        """Makes pages of those proposed addresses that a kept view needs."""
        columns = [logged["page"].to_numpy(), *(table.page_ids for table in self.tables)]
        proposed = {page for column in columns for page in column[column < 0].tolist()}
        self.summary.added_pages = len(proposed)
        if dry_run or not proposed:
            return logged
        ids = self.pages.save(proposed, self.progress)
        for table in self.tables:
            table.page_ids[:] = pl.Series(table.page_ids).replace(ids).to_numpy()
        return logged.with_columns(pl.col("page").replace(ids))

    def _rows_of_tables(self) -> pl.DataFrame:
        empty = pl.DataFrame(schema=dict.fromkeys(views.COLUMNS, pl.Int64))
        return pl.concat([empty, *(table.rows() for table in self.tables)])
