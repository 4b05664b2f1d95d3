"""From the bytes of an answer to a tree, as a browser would."""

import re

import webencodings
from selectolax.lexbor import LexborHTMLParser, LexborNode

HEADER_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
PAGE_CHARSET = re.compile(
    rb"""<(?:meta\b[^<>]*?charset|\?xml[^<>]*?encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE
)
DECLARED_WITHIN = 4096  # bytes

# The parser's time grows with the square of the depth, so a page is cut off where it gets absurdly deep.
DEEPEST = 2000
FEW_TAGS = 8000
STEP = 20_000  # characters
NESTING = (
    r"(?:div|span|section|article|aside|nav|main|header|footer|figure|blockquote|center|fieldset|details"
)
NESTING += r"|ul|ol|dl|table|font|b|i|u|em|strong|small|code|label|svg|g|[a-z]+-[a-z-]+)[\s>]"
OPENS, CLOSES = re.compile("<" + NESTING, re.IGNORECASE), re.compile("</" + NESTING, re.IGNORECASE)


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
    if html.count("<") > FEW_TAGS:
        depth = 0
        for start in range(0, len(html), STEP):
            part = html[start : start + STEP]
            depth = max(depth + len(OPENS.findall(part)) - len(CLOSES.findall(part)), 0)
            if depth > DEEPEST:
                return LexborHTMLParser(html[: start + STEP])
    return LexborHTMLParser(html)


def remove(within: LexborHTMLParser | LexborNode, selector: str) -> None:
    # Innermost first, since a removed node takes its descendants with it.
    for node in reversed(within.css(f":is({selector}):not(html, body, main, [role=main])")):
        node.decompose()


def squeeze(text: str | None) -> str:
    return " ".join(text.split()) if text else ""
