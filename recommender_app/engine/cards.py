"""What a tip shows of a page."""

import datetime
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple, Self

import numpy as np

from recommender_app.engine.arrays import Ints, Strings

NO_DATE = 0


class Card(NamedTuple):
    url: str
    title: str
    summary: str = ""
    image: str = ""
    date: datetime.date | None = None
    section: str = ""
    extra: Mapping[str, str] = {}


@dataclass(frozen=True)
class Details:
    """The rest of each page's card, beside its path and title."""

    summaries: Strings
    images: Strings
    dates: Ints  # as `date.toordinal` gives them
    section_names: Strings
    sections: Ints  # places in `section_names`
    extras: Strings  # as JSON

    @classmethod
    def of(cls, cards: Sequence[Card]) -> Self:
        numbers: dict[str, int] = {}
        sections = [numbers.setdefault(card.section, len(numbers)) for card in cards]
        return cls(
            Strings.of(card.summary for card in cards),
            Strings.of(card.image for card in cards),
            np.array([day_number(card.date) for card in cards], np.int32),
            Strings.of(numbers),
            np.array(sections, np.int32),
            Strings.of(json.dumps(card.extra) if card.extra else "" for card in cards),
        )

    def card(self, page: int, url: str, title: str) -> Card:
        day, extra = self.dates.item(page), self.extras[page]
        return Card(
            url,
            title,
            self.summaries[page],
            self.images[page],
            None if day == NO_DATE else datetime.date.fromordinal(day),
            self.section_names[self.sections.item(page)],
            json.loads(extra) if extra else {},
        )


def day_number(date: datetime.date | None) -> int:
    return date.toordinal() if date else NO_DATE


def name_number(name: str) -> int:
    """Equal for titles or sections that a reader takes for the same."""
    plain = " ".join(name.casefold().split()).encode(errors="replace")
    return int.from_bytes(blake2b(plain, digest_size=8).digest(), signed=True)
