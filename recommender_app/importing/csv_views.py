"""Reads views from a CSV with the columns session, time and url."""

import csv
from array import array
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
from django.utils.timezone import get_default_timezone

from recommender_app.catalogue import files
from recommender_app.catalogue.addresses import hash63, parse
from recommender_app.catalogue.directory import Directory
from recommender_app.engine.arrays import Ints
from recommender_app.importing.times import Readings, read_time
from recommender_app.importing.views import FoundViews, ImportReport
from recommender_app.reporting import JobError, Progress

COLUMNS = ("session", "time", "url")
DELIMITERS = ",;\t|"
LONGEST_LINE = 64 * 2**10
MOST_LINES_ABOVE_HEADER = 20


class TimeColumn:
    """Collects a file's times. Whether the day or the month comes first may only show far down the file."""

    def __init__(self, order: str | None) -> None:
        self.readings = {"dmy": array("q"), "mdy": array("q")}
        self.possible = [order] if order else list(self.readings)
        self.ambiguous = ""

    def add(self, readings: Readings, text: str, line: int, keep: bool) -> None:
        day_first, month_first = readings
        if day_first != month_first:
            self.ambiguous = self.ambiguous or f"line {line}: {text!r}"
            impossible = "dmy" if day_first is None else "mdy" if month_first is None else None
            self.possible = [order for order in self.possible if order != impossible]
            if not self.possible:
                raise ValueError("written in another order of day and month than the rest")
        if keep:
            self.readings["dmy"].append(day_first or 0)
            self.readings["mdy"].append(month_first or 0)

    def values(self, path: Path) -> Ints:
        if self.ambiguous and len(self.possible) > 1:
            raise JobError(
                f"{path}, {self.ambiguous} is ambiguous: the day or the month may come first. "
                "Add --date-order dmy or --date-order mdy."
            )
        return np.array(self.readings[self.possible[0]])


def read(
    path: Path, directory: Directory, date_order: str | None, report: ImportReport, progress: Progress
) -> FoundViews:
    sessions, page_ids, times = array("q"), array("q"), TimeColumn(date_order)
    zone = get_default_timezone()
    page_id_of = lru_cache(2**18)(lambda url: directory.find(parse(url)))
    session_id_of = lru_cache(1024)(hash63)
    for line, (session, time, url) in _records(path):
        report.lines += 1
        if not (session and time and url):
            raise JobError(f"{path}, line {line}: the {COLUMNS[(session, time, url).index('')]} is missing.")
        page_id = page_id_of(url)
        try:
            times.add(read_time(time, zone), time, line, keep=page_id is not None)
        except ValueError as error:
            raise JobError(
                f"{path}, line {line}: the time {time[:100]!r} cannot be read: {error}."
            ) from error
        if page_id is None:
            report.skip("not a page in the catalogue", url)
        else:
            sessions.append(session_id_of(session))
            page_ids.append(page_id)
        if report.lines % 10_000 == 0:
            progress("Reading", report.lines, None)
    return FoundViews(np.array(sessions), times.values(path), np.array(page_ids))


def _records(path: Path) -> Iterator[tuple[int, list[str]]]:
    lines = files.lines(path, LONGEST_LINE)
    above, delimiter, names = _header(path, lines)
    places = [names.index(column) for column in COLUMNS]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if any(cell.strip() for cell in row[len(names) :]):
                raise csv.Error(f"more fields than the header; put quotes around a value with {delimiter!r}")
            row += [""] * (len(names) - len(row))
            record = [row[place].strip() for place in places]
            # Files that were pasted together repeat their header.
            if any(record) and record[1].lower() != "time":
                yield above + reader.line_num, record
    except csv.Error as error:
        raise JobError(f"{path}, line {above + reader.line_num}: {error}.") from error


def _header(path: Path, lines: Iterator[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(islice(lines, MOST_LINES_ABOVE_HEADER), 1):
        for delimiter in DELIMITERS:
            names = [
                name.strip().lower()
                for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            ]
            if set(names).issuperset(COLUMNS):
                if twice := [column for column in COLUMNS if names.count(column) > 1]:
                    raise JobError(f"{path}, line {number}: there are two columns named {twice[0]}.")
                return number, delimiter, names
    raise JobError(f"{path} has no header row with the columns session, time and url.")
