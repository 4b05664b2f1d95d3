"""Tells running text from the other blocks of a page."""

import re

from recommender_app.catalogue.reading.clues import HEADINGS, Block, size_of

SHORTEST_SENTENCE = 25
SURELY_PROSE = 150  # also without a full stop, which Thai does not have
SENTENCE_END = re.compile(r"""[.!?…:。！？।؟]["'”’»」)\]]*(?:\[\d+\])*$""")  # noqa: RUF001


def paragraphs(blocks: list[Block]) -> list[Block]:
    return [
        block for block in blocks if block.kind == "text" and block.link_share < 0.5 and _is_prose(block.text)
    ]


def _is_prose(text: str) -> bool:
    size = size_of(text)
    return size >= SURELY_PROSE or (size >= SHORTEST_SENTENCE and SENTENCE_END.search(text) is not None)


def total_size(blocks: list[Block]) -> int:
    return sum(size_of(block.text) for block in blocks)


def without_teasers(blocks: list[Block]) -> list[Block]:
    """Leaves out the first paragraph after each teaser's heading."""
    kept, after_teaser = [], False
    for block in blocks:
        if block.kind in HEADINGS:
            after_teaser = block.kind == "teaser"
        elif after_teaser and paragraphs([block]):
            after_teaser = False
            continue
        kept.append(block)
    return kept


def from_heading(blocks: list[Block], title: str) -> list[Block]:
    """Leaves out what stands above the page's heading, which is a notice or a menu."""
    starts = [at for at, block in enumerate(blocks) if block.kind == "h1" and block.link_share < 0.8]
    # Where each chapter has an `h1`, the introduction stands above the first.
    named = [at for at in starts if blocks[at].text in title or title in blocks[at].text]
    return blocks[(named or starts)[0] :] if named or len(starts) == 1 else blocks
