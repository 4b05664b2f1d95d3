"""Chooses the summary, picture and date that a tip shows."""

import datetime
import re

from recommender_app.catalogue.reading.clues import Block, Clues, size_of
from recommender_app.catalogue.understanding import prose
from recommender_app.catalogue.understanding.hints import REMARK
from recommender_app.catalogue.understanding.shared import Shared

LONGEST_SUMMARY = 240  # as `size_of` counts
FULL_SENTENCE = 60
SENTENCE_BREAK = re.compile(r"(?<=\w\w[.!?])(?= [^a-z])|(?<=[。！？।])")  # noqa: RUF001
MOST_OPENINGS = 6
FEWEST_WORDS = 5
READ_ON = re.compile(r" ?\[(?:…|\.\.\.)\]$")
FOOTNOTE = re.compile(r"(?<=[.,])(?:\[\d+\])+")


def summary_of(page: Clues, own: list[Block], title: str, shared: Shared) -> str:
    def is_own(text: str) -> bool:
        return text not in ("", title, page.site_name, *page.titles) and not shared.has_trait("summary", text)

    # Many a description is just the start of the text, with the remarks that stand there.
    descriptions = [text for text in page.descriptions if is_own(text) and not REMARK.match(text)]
    summary = next((text for text in descriptions if not shared.has_formula(text)), "")
    if not summary:
        blocks = prose.without_teasers(prose.from_heading(own, title))
        openings = [block for block in prose.paragraphs(blocks)[:MOST_OPENINGS] if is_own(block.text)]
        summary = _opening(openings, blocks) or next(filter(is_own, descriptions + _phrases(blocks)), "")
    return _shortened(READ_ON.sub("…", FOOTNOTE.sub("", summary[: 4 * LONGEST_SUMMARY])))


def _opening(paragraphs: list[Block], blocks: list[Block]) -> str:
    """The first paragraph that can stand alone, and if that is short, the one right after it."""
    usable = [one for one in paragraphs if _without_lead_in(one.text) and not REMARK.match(one.text)]
    if not usable:
        return paragraphs[0].text if paragraphs else ""
    first, *others = usable
    goes_on = bool(others) and blocks.index(others[0]) == blocks.index(first) + 1
    chosen = usable[:2] if goes_on and size_of(first.text) < FULL_SENTENCE else [first]
    return " ".join(_without_lead_in(one.text) for one in chosen)


def _without_lead_in(text: str) -> str:
    """A sentence that ends in a colon makes no sense without the list or code that follows it."""
    if not text.endswith(":"):
        return text
    return text[: max((found.start() for found in SENTENCE_BREAK.finditer(text)), default=0)]


def _phrases(blocks: list[Block]) -> list[str]:
    """An introduction need not end in a full stop."""
    lines = [block.text for block in blocks[:3] if block.kind == "text" and block.link_share < 0.2]
    return [line for line in lines if sum(word.isalpha() for word in line.split()) >= FEWEST_WORDS]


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


def date_of(page: Clues, shared: Shared) -> datetime.date | None:
    mentioned = "" if shared.has_trait("date", page.mentioned_date) else page.mentioned_date
    day = page.overrules.get("date", page.published or mentioned)
    return datetime.date.fromisoformat(day) if day else None
