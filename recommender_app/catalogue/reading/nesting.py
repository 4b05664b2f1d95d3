"""Cuts a page off where parsing more of it would take absurdly long.

A parser looks through the open elements at most tags, and copies the unclosed formatting elements into each
new paragraph. Its time and memory thus grow with the square of the page. We estimate that work beforehand.
"""

import re
from collections import Counter

MOST_WORK = 50_000_000  # looks at an open element: about a quarter of a second
COPY_WORK = 100
FEW_TAGS = 15_000  # so many cannot be too much work, unless they are copied or very long
LONG_TAG = 4000  # characters
FEW_ROOT_TAGS = 9
MOST_FREE_SPANS = 20_000

DRAWINGS = ("svg", "math")  # in which `/>` closes an element, and nothing else does
ROOTS = ("html", "body")
FORMATTING = {"b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"}
NEVER_PILE_UP = {
    *("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track"),
    *("wbr", "p", "option", "td", "th", "tr", "tbody", "thead", "tfoot", "colgroup"),
}
LISTS_OF = {"li": ("ul", "ol", "menu"), "dt": ("dl",), "dd": ("dl",)}  # items need no end tag
FORMATTING_TAG = re.compile(rf"<(?:{'|'.join(FORMATTING)})\s[^<>]*", re.IGNORECASE)
ROOT_TAG = re.compile(r"<(?:body|html)\s", re.IGNORECASE)
TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style)\b.*?(?:</\1|\Z)|(/?)([a-z][^\s/>]*+)([^>]*+))",
    re.IGNORECASE | re.DOTALL,
)
QUOTED = re.compile(r""""[^"]*"|'[^']*'|/""")


def affordable_part(html: str) -> str:
    if _is_surely_cheap(html):
        return html
    elements, work = OpenElements(), 0
    for tag in TAG.finditer(html):
        _, is_end, name, attributes = tag.groups()
        if name:
            work += elements.close(name.lower()) if is_end else elements.open(name.lower(), attributes)
            if work > MOST_WORK:
                return html[: tag.start()]
    return html


def _is_surely_cheap(html: str) -> bool:
    tags = html.count("<")
    if tags > FEW_TAGS / 10:  # highlighted code has a `span` for every word, and those cost next to nothing
        tags -= 2 * min(html.count("<span"), html.count("</span>"), MOST_FREE_SPANS)
    if tags > FEW_TAGS or _has_long_tag(html) or len(ROOT_TAG.findall(html)) > FEW_ROOT_TAGS:
        return False
    most_copies = MOST_WORK / COPY_WORK
    return tags * tags / 4 < most_copies or tags * len(set(FORMATTING_TAG.findall(html))) < most_copies


def _has_long_tag(html: str) -> bool:
    """Looks at a few places only, since a pattern would take longer than parsing does."""
    return any(
        html.find(">", at, at + LONG_TAG) < 0
        and html.rfind("<", at - LONG_TAG, at) > html.rfind(">", at - LONG_TAG, at)
        for at in range(LONG_TAG, len(html), LONG_TAG)
    )


class OpenElements:
    """Errs on the deep side: an end tag only closes the innermost element. Each method returns its work."""

    def __init__(self) -> None:
        self._stack: list[tuple[str, str]] = []
        self._formatting = Counter[tuple[str, str]]()
        self._root_attributes = 0
        self._drawings = 0

    def open(self, name: str, attributes: str) -> int:
        work = self._attribute_work(name, attributes) if len(attributes) > 200 or name in ROOTS else 0
        if name in LISTS_OF and not self._drawings and LISTS_OF.get(self._innermost) == LISTS_OF[name]:
            self._stack.pop()
        is_closed = attributes.endswith("/") if self._drawings else name in NEVER_PILE_UP
        if not is_closed:
            self._stack.append((name, attributes))
            self._drawings += name in DRAWINGS
            if name in FORMATTING:
                self._formatting[name, attributes] += 1
        return work + len(self._stack) + COPY_WORK * len(self._formatting)

    def close(self, name: str) -> int:
        if name in LISTS_OF.get(self._innermost, ()):
            self._stack.pop()
        if self._innermost == name:
            element = self._stack.pop()
            self._drawings -= name in DRAWINGS
            if name in FORMATTING:
                self._formatting[element] -= 1
                if not self._formatting[element]:
                    del self._formatting[element]
        return len(self._stack) + COPY_WORK * len(self._formatting)

    @property
    def _innermost(self) -> str:
        return self._stack[-1][0] if self._stack else ""

    def _attribute_work(self, name: str, attributes: str) -> int:
        """Each attribute is compared with the earlier ones. Those of every `body` tag go to one element."""
        count = len(QUOTED.sub(" ", attributes).split())
        self._root_attributes += count if name in ROOTS else 0
        return count * (self._root_attributes if name in ROOTS else count)
