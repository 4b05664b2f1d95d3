"""Tells whoever uploaded the wrong file what is wrong with it, and what to do on the screen."""

import re
from pathlib import Path

from recommender_app.importing.csv_views import COLUMNS, DELIMITERS, UNDECODED
from recommender_app.importing.logs.sieve import OTHER_HOST
from recommender_app.importing.pages import UNKNOWN
from recommender_app.importing.summary import ImportSummary
from recommender_app.words import joined
from recommender_app.words import words as _

ARCHIVES = ("BZh", "PK\3\4", f"({UNDECODED}")  # how bzip2, zip and zstd start
WORKBOOKS = (".xls", ".xlsx", ".xlsm", ".xlsb", ".ods", ".numbers")
INSIDE_A_WORKBOOK = re.compile(r"xl/work|opendocument\.spreadsheet")
TABLES = (".csv", ".tsv")
COMMON_PAGES = 3  # such as the home page and /contact/, which any two sites may share


def on_binary_file(path: Path, start: str) -> str:
    if path.suffix.lower() in WORKBOOKS or INSIDE_A_WORKBOOK.search(start):
        return _(
            "%(file)s is a workbook. Open it in your spreadsheet program, save it as “CSV UTF-8”, "
            "and upload that file.",
            file=path,
        )
    if start.startswith(ARCHIVES):
        return _("%(file)s is an archive. Unpack it, and upload the logs or CSV files in it.", file=path)
    return _(
        "%(file)s is not UTF-8 text. If it is a table, save it as “CSV UTF-8” and upload that.", file=path
    )


def on_unknown_format(path: Path, first_line: str, has_format: bool) -> str:
    names = {name.strip(' "').lower() for name in re.split(f"[{DELIMITERS}]", first_line)}
    if names.intersection(COLUMNS) or path.suffix.lower() in TABLES:
        return _(
            "The first row of %(file)s lacks these headers: %(missing)s. Name the column of the visit "
            "“session”, that of the date and time “time”, and that of the page's address “url”. "
            "Then upload the file again.",
            file=path,
            missing=", ".join(column for column in COLUMNS if column not in names),
        )
    if has_format:
        return _(
            "%(file)s does not match what you gave under “Log format”. Correct that, or leave it empty.",
            file=path,
        )
    return _(
        "%(file)s is no table with the headers session, time and url, and no log in a usual format. If it is "
        "a log, ask whoever runs the server for its format, and paste that under “Log format”.",
        file=path,
    )


def on_lack_of_views(summary: ImportSummary, pages_seen: int, catalogue: int) -> str:
    """Empty if the files hold views of this site."""
    strangers = summary.skipped[UNKNOWN] + summary.skipped[OTHER_HOST]
    if strangers > summary.kept and pages_seen <= min(COMMON_PAGES, catalogue / 2):
        finding = _(
            "Nothing was imported, because hardly any address in the upload is a page of this site. Is it "
            "another site's file? If it is the right one, crawl the site and upload it again."
        )
    elif not summary.kept:
        finding = _("Nothing was imported, because the upload holds no visitor's view that can be used.")
    else:
        return ""
    return joined("\n", [finding, *summary.skips()])
