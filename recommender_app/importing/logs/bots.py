"""The verdicts of `tracking.visitors.is_bot` for many agents at once. One at a time, they would take longer
than all the rest of an import."""

import re

import polars as pl
from crawlerdetect.providers import crawlers, exclusions

from recommender_app.tracking.visitors import AI_AGENTS, LONGEST_AGENT

LOOKS_AROUND = re.compile(r"\(\?<?[=!]")  # which Polars cannot do
HARMLESS = "(?i)" + "|".join(exclusions.data)
PLAIN = "(?i)" + "|".join(pattern for pattern in crawlers.data if not LOOKS_AROUND.search(pattern))
OTHERS = [re.compile(pattern, re.IGNORECASE) for pattern in crawlers.data if LOOKS_AROUND.search(pattern)]


class Bots:
    def __init__(self) -> None:
        self._verdicts: dict[int, bool] = {}  # by hash, since agents are long and may be many

    def among(self, agents: pl.Series) -> list[str]:
        agents = agents.drop_nulls().unique()
        hashes = agents.hash().to_list()
        unseen = agents.filter(
            pl.Series([hashed not in self._verdicts for hashed in hashes], dtype=pl.Boolean)
        )
        if len(unseen):
            self._verdicts.update(zip(unseen.hash(), _are_bots(unseen), strict=True))
        return [agent for agent, hashed in zip(agents, hashes, strict=True) if self._verdicts[hashed]]


def _are_bots(agents: pl.Series) -> list[bool]:
    agents = agents.str.head(LONGEST_AGENT).str.strip_chars()
    rests = agents.str.replace_all(HARMLESS, "")
    return [
        is_plain or any(pattern.search(rest) for pattern in OTHERS)
        for rest, is_plain in zip(
            rests, rests.str.contains(PLAIN) | agents.str.contains(AI_AGENTS), strict=True
        )
    ]
