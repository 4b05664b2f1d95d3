"""What an import did. The summary may be stored and shown, so it says nothing about any client."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

from django.utils.timezone import get_default_timezone

from recommender_app.progress import for_this_terminal
from recommender_app.words import Words, either, joined
from recommender_app.words import words as _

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
    gaps: set[Words] = field(default_factory=set)  # filters that could not be applied

    def skip(self, reason: str, path: Path, line: int, detail: str = "", count: int = 1) -> None:
        self.skipped[reason] += count
        if reason not in self.examples:
            place = _("%(file)s, line %(line)s", file=_printable(path.name), line=str(line))
            private = _printable(for_this_terminal(masked(detail)))
            self.examples[reason] = joined(" ", [place, private]) if detail else place

    def text(self) -> str:
        counts = {"lines": self.lines, "kept": self.kept, "added": self.added}
        lines = [_("Read %(lines)s lines and kept %(kept)s views, of which %(added)s are new.", **counts)]
        lines += [*self.skips(), *sorted(self.gaps)]
        if self.added_pages:
            lines.append(_("%(pages)s addresses are new pages.", pages=self.added_pages))
        if self.times:
            first, last = _day_of(min(self.times)), _day_of(max(self.times))
            lines.append(_("The views run from %(first)s to %(last)s.", first=first, last=last))
        return joined("\n", [*lines, self._retention()])

    def skips(self) -> list[Words]:
        lines = [
            _(
                "%(count)s skipped: %(reason)s, such as %(example)s",
                count=count,
                reason=_(reason),
                example=self.examples[reason],
            )
            for reason, count in self.skipped.most_common()
        ]
        return [joined("", ["  ", line]) for line in lines]

    def _retention(self) -> str:
        pruned = f"The retention setting will prune {self.expired:,} of these views."
        if not self.expired:
            return either(pruned, "")
        screen = _(
            "%(views)s of these views are older than the site keeps them, so the next clean-up removes them. "
            "The site's programmer can raise RETENTION_DAYS.",
            views=self.expired,
        )
        return either(f"{pruned} Raise RETENTION_DAYS to keep them.", screen)


def _day_of(milliseconds: int) -> date:
    return datetime.fromtimestamp(milliseconds // 1000, get_default_timezone()).date()


def masked(url: str) -> str:
    return IP_ADDRESS.sub("[address]", PRIVATE_PARTS.sub("", url))[:LONGEST_EXAMPLE]


def outline(line: str) -> str:
    """Only the punctuation of a line that was not understood, since any part of it may be personal."""
    return re.sub(r'[^\s"\[\]{}|,=-]+', "x", line)[:LONGEST_EXAMPLE]


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
