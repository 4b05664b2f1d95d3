"""What an import did. The summary may be stored and shown, so it says nothing about any client."""

import re
from collections import Counter
from dataclasses import dataclass, field

from recommender_app.progress import for_this_terminal

LONGEST_EXAMPLE = 120
PRIVATE_PARTS = re.compile(r"(\?|%3F|#|;).*|(?<=//)[^/]*@", re.IGNORECASE | re.DOTALL)
IP_ADDRESS = re.compile(r"\d{1,3}(\.\d{1,3}){3}|([0-9a-f]{0,4}(:|%3A)){2,}[0-9a-f.]*", re.IGNORECASE)


@dataclass
class ImportSummary:
    lines: int = 0
    kept: int = 0
    added: int = 0
    added_pages: int = 0
    expired: int = 0
    times: list[int] = field(default_factory=list)  # the oldest and newest of each kind of file
    skipped: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    gaps: set[str] = field(default_factory=set)  # filters that could not be applied

    def skip(self, reason: str, place: str, detail: str = "", count: int = 1) -> None:
        self.skipped[reason] += count
        if reason not in self.examples:
            self.examples[reason] = _printable(
                f"{place} {for_this_terminal(masked(detail))}" if detail else place
            )

    def text(self) -> str:
        lines = [f"Read {self.lines:,} lines and kept {self.kept:,} views, of which {self.added:,} are new."]
        for reason, count in self.skipped.most_common():
            lines.append(f"  {count:,} skipped: {reason}, such as {self.examples[reason]}")
        lines += sorted(self.gaps)
        if self.added_pages:
            lines.append(f"{self.added_pages:,} addresses are new pages.")
        remedy = " Raise RETENTION_DAYS to keep them." if self.expired else ""
        lines.append(f"The retention setting will prune {self.expired:,} of these views.{remedy}")
        return "\n".join(lines)


def masked(url: str) -> str:
    return IP_ADDRESS.sub("[address]", PRIVATE_PARTS.sub("", url))[:LONGEST_EXAMPLE]


def outline(line: str) -> str:
    """Only the punctuation of a line that was not understood, since any part of it may be personal."""
    return re.sub(r'[^\s"\[\]{}|,=-]+', "x", line)[:LONGEST_EXAMPLE]


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
