"""Reads views from a CSV with the columns session, time and url."""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.utils.timezone import get_default_timezone

from recommender_app.catalogue.addresses import hash63, without_origin
from recommender_app.catalogue.files import refusal
from recommender_app.engine.arrays import Ints
from recommender_app.importing.pages import PageFinder
from recommender_app.importing.summary import ImportSummary
from recommender_app.importing.times import Readings, read_time
from recommender_app.importing.views import FoundViews
from recommender_app.models.views import latest_possible
from recommender_app.progress import JobError, Progress
from recommender_app.words import either, joined
from recommender_app.words import words as _

COLUMNS = ("session", "time", "url")
DELIMITERS = ",;\t|"
NO_VALUE = {"NaN", "nan", "NA", "n/a", "N/A", "#N/A", "#REF!", "#VALUE!", "NULL", "null", "None", "\\N"}
UNDECODED = "\N{REPLACEMENT CHARACTER}"
ROUNDED_NUMBER = re.compile(r"\d([.,]\d{1,10})?E\+\d\d")
MOST_LINES_ABOVE_HEADER = 20
CHOOSE_ORDER = _("Choose the right order under “Dates in a CSV”, and upload the file again.")


class TimeColumn:
    """Collects a file's times. Whether the day or the month comes first may only show far down the file."""

    def __init__(self, order: str | None) -> None:
        self.readings = {"dmy": array("q"), "mdy": array("q")}
        self.possible = [order] if order else list(self.readings)
        self.ambiguous: dict[str, str] = {}  # the line and text of the first such time
        self.latest = latest_possible()
        self.future: dict[str, dict[str, str]] = {}  # under each order, the first time that has yet to come

    def add(self, readings: Readings, text: str, line: int, keep: bool) -> None:
        day_first, month_first = readings
        if day_first != month_first:
            self.ambiguous = self.ambiguous or {"line": str(line), "time": repr(text)}
            impossible = "dmy" if day_first is None else "mdy" if month_first is None else None
            self.possible = [order for order in self.possible if order != impossible]
            if not self.possible:
                raise ValueError(_("written in another order of day and month than the rest"))
        if keep:
            for order, moment in (("dmy", day_first or 0), ("mdy", month_first or 0)):
                self.readings[order].append(moment)
                if moment > self.latest:
                    self.future.setdefault(order, {"line": str(line), "time": repr(text)})

    def values(self, path: Path) -> Ints:
        if self.ambiguous and len(self.possible) > 1:
            doubt = _(
                "%(file)s, line %(line)s: %(time)s is ambiguous: the day or the month may come first.",
                file=path,
                **self.ambiguous,
            )
            raise JobError(
                joined(" ", [doubt, either("Add --date-order dmy or --date-order mdy.", CHOOSE_ORDER)])
            )
        if place := self.future.get(self.possible[0]):
            future = _(
                "%(file)s, line %(line)s: the time %(time)s is read as one in the future.", file=path, **place
            )
            raise JobError(either(future, joined(" ", [future, CHOOSE_ORDER])) if self.ambiguous else future)
        return np.array(self.readings[self.possible[0]])


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(path: Path, first_lines: Iterable[str]) -> Header | None:
    for number, line in enumerate(islice(first_lines, MOST_LINES_ABOVE_HEADER), 1):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [name.strip().lower() for name in cells]
            if set(names).issuperset(COLUMNS):
                if twice := [column for column in COLUMNS if names.count(column) > 1]:
                    raise refusal(path, number, _("there are two columns named %(name)s", name=twice[0]))
                return Header(number, delimiter, names)
    return None


@dataclass(frozen=True)
class CsvReader:
    pages: PageFinder
    site: str | None
    date_order: str | None
    summary: ImportSummary
    progress: Progress

    def read(self, path: Path, header: Header, lines: Iterator[str]) -> FoundViews:
        sessions, page_ids, times = array("q"), array("q"), TimeColumn(self.date_order)
        zone, summary = get_default_timezone(), self.summary
        session_id_of, page_of = lru_cache(1024)(hash63), lru_cache(2**18)(self.pages.find)
        for line, session, time, url in _records(path, header, lines):
            summary.lines += 1
            page = page_of(without_origin(url) if self.site else url, self.site)
            try:
                times.add(read_time(time, zone), time, line, keep=isinstance(page, int))
            except ValueError as error:
                reason = _("the time %(time)s cannot be read: %(cause)s", time=repr(time[:100]), cause=error)
                raise refusal(path, line, reason) from error
            if isinstance(page, int):
                sessions.append(session_id_of(session))
                page_ids.append(page)
            else:
                summary.skip(page, path, line, url)
            if summary.lines % 10_000 == 0:
                self.progress("Reading", summary.lines, None)
        return FoundViews(np.array(sessions), times.values(path), np.array(page_ids))


def _records(path: Path, header: Header, lines: Iterator[str]) -> Iterator[tuple[int, str, str, str]]:
    above, delimiter, names = header
    pick, width = itemgetter(*map(names.index, COLUMNS)), len(names)
    reader = csv.reader(islice(lines, above, None), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if len(row) != width:
                row = _fitted(row, width, delimiter)
            session, time, url = map(str.strip, pick(row))
            # Files that were pasted together repeat their header.
            if not (session or time or url) or time.lower() == "time":
                continue
            if not (session and time and url):
                raise csv.Error(
                    _("the %(column)s is missing", column=COLUMNS[(session, time, url).index("")])
                )
            if session in NO_VALUE:
                raise csv.Error(
                    _("the session is missing: %(value)s would make one session of many", value=repr(session))
                )
            if "E+" in session and ROUNDED_NUMBER.fullmatch(session):
                raise csv.Error(
                    _(
                        "a spreadsheet has rounded the session to %(value)s. Open that column as text",
                        value=repr(session),
                    )
                )
            if UNDECODED in session or UNDECODED in url:
                raise csv.Error(_("not UTF-8 text. Save the file as UTF-8"))
            yield above + reader.line_num, session, time, url
    except csv.Error as error:
        raise refusal(path, above + reader.line_num, error) from error


def _fitted(row: list[str], width: int, delimiter: str) -> list[str]:
    if any(cell.strip() for cell in row[width:]):
        raise csv.Error(
            _("more fields than the header; put quotes around a value with %(mark)s", mark=repr(delimiter))
        )
    return row + [""] * (width - len(row))
