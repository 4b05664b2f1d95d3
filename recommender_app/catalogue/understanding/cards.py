"""Chooses the summary, picture and date that a tip shows."""

import datetime
import re

from recommender_app.catalogue.reading.clues import Block, Clues, size_of
from recommender_app.catalogue.understanding import prose
from recommender_app.catalogue.understanding.shared import Shared

LONGEST_SUMMARY = 240  # as `size_of` counts
FULL_SENTENCE = 60
SENTENCE_BREAK = re.compile(r"(?<=\w\w[.!?])(?= [^a-z])|(?<=[。！？।])")  # noqa: RUF001
FOOTNOTE = re.compile(r"(?<=[.,])(?:\[\d+\])+")


def summary_of(page: Clues, own: list[Block], title: str, shared: Shared) -> str:
    # What stands above the heading is a notice or a menu.
    start = next((at for at, block in enumerate(own) if block.kind == "h1"), 0)
    openings = [block.text for block in prose.paragraphs(prose.without_teasers(own[start:]))[:3]]
    openings.sort(key=lambda text: size_of(text) < FULL_SENTENCE or text.endswith(":"))
    for text in page.descriptions + openings:
        if (
            text
            and text not in (title, page.site_name, *page.titles)
            and not shared.has_trait("summary", text)
        ):
            return _shortened(FOOTNOTE.sub("", text))
    return ""


def _shortened(text: str) -> str:
    """Whole sentences if they fit, and else whole words."""
    if size_of(text) <= LONGEST_SUMMARY:
        return text
    start = text.encode()[:LONGEST_SUMMARY].decode(errors="ignore")
    ends = [found.start() for found in SENTENCE_BREAK.finditer(start)]
    if ends and size_of(start[: ends[-1]]) >= FULL_SENTENCE:
        return start[: ends[-1]]
    words = start.rpartition(" ")[0]
    return (words if len(words) > len(start) * 0.8 else start).rstrip(",;: ") + "…"


def picture_of(page: Clues, shared: Shared) -> str:
    return next((picture for picture in page.pictures if not shared.has_trait("picture", picture)), "")


def date_of(page: Clues, own: list[Block], shared: Shared) -> datetime.date | None:
    # A date that many pages mention is today's, or the day on which the site was built.
    is_own = not shared.has_trait("date", page.mentioned_date) and not any(map(prose.is_teaser, own[:5]))
    day = page.overrules.get("date", page.published or (page.mentioned_date if is_own else ""))
    return datetime.date.fromisoformat(day) if day else None
