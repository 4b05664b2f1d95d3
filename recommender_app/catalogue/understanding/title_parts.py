"""The pieces that a page's name may be found in."""

import re
from collections.abc import Iterator

from recommender_app.catalogue.reading.clues import Clues

LONGEST_TITLE = 300
MOST_HEADINGS = 5
SEPARATOR = re.compile(r" (?:[-–—·•»«›‹/>~]|::|--|//) | ?[|｜] ?")  # noqa: RUF001
WEAK_SEPARATOR = re.compile(r": |：| (?=\([^()]+\)$)")  # noqa: RUF001
BRACKET = re.compile(r" (?=\([^()]{10,}\)$)")


def cuts(title: str, separator: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """Each start and end that could be cut off, and what would be left."""
    title = title[:LONGEST_TITLE]
    for found in separator.finditer(title):
        if found.start() and found.end() < len(title):
            start, end = title[: found.start()], title[found.end() :]
            yield from ((end, start), (start, end))


def headings(page: Clues) -> list[str]:
    """Those that could be the page's name, `h1` first. One that links elsewhere is a masthead or a teaser."""
    unlinked = [block for block in page.blocks if block.kind in ("h1", "h2") and block.link_share < 0.8]
    first, second = ([block.text for block in unlinked if block.kind == kind] for kind in ("h1", "h2"))
    return (first + page.outer_headings + second)[:MOST_HEADINGS]
