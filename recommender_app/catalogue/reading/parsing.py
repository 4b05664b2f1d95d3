"""From the bytes of an answer to a tree, as a browser would."""

import re

import webencodings
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from recommender_app.catalogue.reading.nesting import affordable_part

HEADER_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
PAGE_CHARSET = re.compile(
    rb"""<(?:meta\b[^<>]*?charset|\?xml[^<>]*?encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE
)
DECLARED_WITHIN = 4096  # bytes


def decode(body: bytes, content_type: str) -> str:
    """A byte order mark beats the header, which beats what the page declares."""
    label = HEADER_CHARSET.search(content_type)
    encoding = (label and webencodings.lookup(label[1])) or _own_encoding(body)
    return str(webencodings.decode(body, encoding)[0])


def _own_encoding(body: bytes) -> str:
    label = PAGE_CHARSET.search(body, 0, DECLARED_WITHIN)
    if label and (encoding := webencodings.lookup(label[1].decode())):
        # A label that could be read as ASCII is not in UTF-16, whatever it says.
        return "utf-8" if encoding.name.startswith("utf-16") else str(encoding.name)
    return "windows-1252" if not body.isascii() and body.decode(errors="ignore").isascii() else "utf-8"


def tree_of(html: str) -> LexborHTMLParser:
    # With events, each `option` looks through all those before it.
    return LexborHTMLParser(affordable_part(html), options=LexborDocumentOptions.WO_EVENTS)


def remove(within: LexborHTMLParser | LexborNode, selector: str) -> None:
    # Innermost first, since a removed node takes its descendants with it.
    for node in reversed(within.css(f":is({selector}):not(html, body, main, [role=main])")):
        node.decompose()


def squeeze(text: str | None) -> str:
    return " ".join(text.split()) if text else ""
