"""What one page says, before it is known which parts of that its whole site says."""

import json
import zlib
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from recommender_app.catalogue.addresses import Address

Kind = Literal["text", "h1", "h2", "heading", "teaser", "code", "caption"]
Declared = Literal["item", "list", "file", ""]  # an item is an article, a product or the like
HEADINGS = ("h1", "h2", "heading", "teaser")  # a teaser is the heading of another page, as in a list


def size_of(text: str) -> int:
    """How much a text says. In bytes, since one Japanese character says as much as three Latin letters."""
    return len(text.encode())


class Block(NamedTuple):
    """A paragraph, heading, list item, table row or the like."""

    text: str
    kind: Kind
    link_share: float  # of its text
    links: list[int]  # the keys of the other pages that it links to


class Form(NamedTuple):
    purpose: Literal["search", "buy", "comment", "other"]
    fields: list[str]  # the names of those that a visitor types in


class Clues(NamedTuple):
    """Stored with each page. If you change the fields, empty `Page.reading` in a migration."""

    blocks: list[Block]
    forms: list[Form]
    titles: list[str]  # the `title`, then `og:title`
    outer_headings: list[str]  # each `h1` outside the content
    site_name: str
    descriptions: list[str]  # best first
    pictures: list[str]  # best first
    published: str  # an ISO date, if the page declares one
    mentioned_date: str  # an ISO date near the top of the text
    section: str
    language: str
    declared_as: Declared
    overrules: dict[str, str]  # the `kijkook:` tags

    def pack(self) -> bytes:
        return zlib.compress(json.dumps(self, ensure_ascii=False).encode(), level=1)

    @classmethod
    def unpack(cls, packed: bytes | memoryview) -> Self:
        blocks, forms, *rest = json.loads(zlib.decompress(packed))
        return cls([Block(*block) for block in blocks], [Form(*form) for form in forms], *rest)


@dataclass(frozen=True)
class Reading:
    address: Address
    clues: Clues
    links: list[Address]
    menu_links: list[Address]
    etag: str = ""
    last_modified: str = ""
    fingerprint: int = 0  # equal for the same content at two addresses
    text_length: int = 0

    @property
    def raw_title(self) -> str:
        return self.clues.titles[0]
