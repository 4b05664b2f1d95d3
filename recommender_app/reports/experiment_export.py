"""An experiment's report as CSV, for a spreadsheet in the active language."""

import csv
import re
from collections.abc import Iterator
from datetime import datetime
from io import StringIO

from django.utils import timezone
from django.utils.formats import get_format
from django.utils.translation import gettext as _

from recommender_app.reports.experiment_answers import Answers
from recommender_app.reports.experiments import Report, Row


def as_csv(report: Report) -> str:
    text = StringIO()
    # Where the comma is the decimal sign, spreadsheets split on semicolons.
    writer = csv.writer(text, delimiter=";" if get_format("DECIMAL_SEPARATOR") == "," else ",")
    lines = list(_lines(report))
    width = max(map(len, lines))
    writer.writerows(line + [""] * (width - len(line)) for line in lines)
    return "\ufeff" + text.getvalue()  # the byte order mark says that this is UTF-8


def _lines(report: Report) -> Iterator[list[str]]:
    experiment, answers = report.experiment, Answers(report)
    # In quotation marks, so that a name such as 007 or 1-2 does not become a number or a date.
    yield [_("Experiment"), _as_text(f"“{experiment.name}”")]
    yield [_("Started"), _moment(experiment.started)]
    yield [_("Ended"), _moment(experiment.ended) if experiment.ended else _("still running")]
    yield [_("Exported"), _moment(timezone.now())]
    yield [_("Verdict"), _as_text(answers.advice)]
    for answer in answers.each():
        yield [answer.question, _as_text(" ".join(answer.sentences))]
    if not report.traffic.is_complete:
        yield [_("Some views are not in these figures yet. Every scheduled update counts them.")]
    arms = list(map(_as_text, answers.headings))
    tests = [f"{arm[0]}\N{EN DASH}A: {part}" for arm in arms[1:] for part in (_("statistic"), "p")]
    tables = {
        _("Clicks and reading"): report.all_sessions(),
        _("Table 4 of Hollink et al."): report.table_4(),
    }
    for title, rows in tables.items():
        yield []
        yield [title, *arms, _("Statistical test"), *tests]
        yield from map(_figures, rows)


def _figures(row: Row) -> list[str]:
    tests = [cell.test or (None, None) for cell in row.cells[1:]]
    values = [_value(cell.value, row.form) for cell in row.cells]
    return [str(row.label), *values, row.test, *(_number(figure, 4) for test in tests for figure in test)]


def _value(value: float | None, form: str) -> str:
    if form == "share" and value is not None:
        return f"{_number(value * 100, 2)}%"
    return _number(value, 2 if form == "mean" else 0)


def _number(value: float | None, decimals: int) -> str:
    return "" if value is None else f"{value:.{decimals}f}".replace(".", get_format("DECIMAL_SEPARATOR"))


def _moment(moment: datetime) -> str:
    return f"{timezone.localtime(moment) if timezone.is_aware(moment) else moment:%Y-%m-%d %H:%M}"


def _as_text(cell: str) -> str:
    """A spreadsheet would run what starts like a formula, also after another language's delimiter."""
    return re.sub(r"(^|[,;\t\r\n])(?=[\s\"]*[=+\-@])", r"\1'", cell)
