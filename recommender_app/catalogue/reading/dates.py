"""Finds the day on which a page was published."""

import datetime
import re
from contextlib import suppress
from itertools import takewhile

from recommender_app.catalogue.reading.clues import Block

LONGEST_BYLINE = 120
BYLINE_WITHIN = 4  # blocks from the heading
# English, Dutch, German and French. Sites in other languages have `<time>` and their meta tags.
MONTH_NAMES = (
    "jan january januari januar janvier",
    "feb february februari februar février",
    "mar march mrt maart märz mars",
    "apr april avril",
    "may mei mai",
    "jun june juni juin",
    "jul july juli juillet",
    "aug august augustus août",
    "sep sept september septembre",
    "oct october okt oktober octobre",
    "nov november novembre",
    "dec december dezember décembre",
)
MONTHS = {name: number for number, names in enumerate(MONTH_NAMES, 1) for name in names.split()}
YEAR, DAY = r"(?P<year>(?:19|20)[0-9]{2})", r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|er)?"
MONTH = rf"(?P<month>{'|'.join(MONTHS)})\.?"
# 03/04/2020 is left alone: it is March in one country and April in the next.
SPELLINGS = [
    re.compile(rf"(?<![0-9]){YEAR}(?:[-/.]|\s?年\s?)(?P<month>[0-9]{{1,2}})(?:[-/.]|\s?月\s?){DAY}(?![0-9])"),
    re.compile(rf"\b{DAY}\.? {MONTH},? {YEAR}\b"),
    re.compile(rf"\b{MONTH} {DAY},? {YEAR}\b"),
]
HAS_YEAR = re.compile(YEAR)


def first_date(texts: list[str]) -> str:
    """The first date in these texts, in ISO form, or nothing."""
    for text in filter(HAS_YEAR.search, texts):
        for found in filter(None, (spelling.search(text.lower()) for spelling in SPELLINGS)):
            with suppress(ValueError):
                month = MONTHS.get(found["month"]) or int(found["month"])
                return datetime.date(int(found["year"]), month, int(found["day"])).isoformat()
    return ""


def bylines(blocks: list[Block]) -> list[str]:
    """The short lines around the page's heading. A date in a sentence is about something else."""
    heading = next(
        (at for at, block in enumerate(blocks) if block.kind == "h1" and block.link_share < 0.8), 0
    )
    around = blocks[max(heading - 1, 0) : heading + BYLINE_WITHIN + 1]
    return [
        block.text
        for block in takewhile(lambda block: block.kind != "teaser", around)
        if block.kind in ("text", "heading") and len(block.text) <= LONGEST_BYLINE
        if not block.text.endswith((".", "。", ":"))
    ]
