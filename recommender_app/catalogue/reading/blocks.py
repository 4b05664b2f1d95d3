"""Cuts the content of a page into blocks of text."""

from selectolax.lexbor import LexborNode

from recommender_app.catalogue.reading.clues import Block, Kind
from recommender_app.catalogue.reading.links import Links
from recommender_app.catalogue.reading.parsing import squeeze

# More than is stored as the page's text, since some of it will turn out to be template.
MOST_TEXT = 30_000
MOST_BLOCKS = 1500

KINDS: dict[str, Kind] = {
    "h1": "h1",
    "h2": "h2",
    **dict.fromkeys(["h3", "h4", "h5", "h6"], "heading"),
    **dict.fromkeys(["figcaption", "caption", "label", "legend", "address"], "caption"),
    "pre": "code",
}
BLOCKS = {
    *KINDS,
    *("p", "div", "li", "dt", "dd", "tr", "ul", "ol", "dl", "table", "hr", "blockquote", "center", "figure"),
    *("section", "article", "header", "footer", "form", "fieldset", "details", "summary"),
}
SPACED = {"br", "td", "th", "img"}
PERMALINK_SIGNS = {"¶", "#", "§", "🔗", "⚓", "\u200b", "\uf0c1"}  # the last is an icon font's chain


class Cutter:
    """Walks the tree once, without recursion, since a page may be nested very deeply."""

    def __init__(self, links: Links) -> None:
        self.links = links
        self.blocks: list[Block] = []
        self.images: list[tuple[LexborNode, str]] = []  # each with the link around it
        self._room = MOST_TEXT
        self._parts: list[str] = []
        self._linked: list[str] = []
        self._keys: list[int] = []

    def cut(self, root: LexborNode) -> None:
        node, href = root.first_child, ""
        kind: Kind = "text"
        parents: list[tuple[LexborNode, Kind, str]] = []
        while (node is not None or parents) and self._room > 0 and len(self.blocks) < MOST_BLOCKS:
            if node is None:
                parent, outer_kind, href = parents.pop()
                if parent.tag in BLOCKS:
                    self._end_block(kind)
                node, kind = parent.next, outer_kind
            elif (tag := node.tag or "") == "-text":
                self._add(node.text_content or "", href)
                node = node.next
            elif tag == "a" and _is_permalink(node):
                node = node.next
            else:
                parents.append((node, kind, href))
                if tag in BLOCKS:
                    self._end_block(kind)
                    kind = "code" if _is_line_of_code(node, tag) else KINDS.get(tag, kind)
                elif tag == "a":
                    href = self._enter_link(node)
                elif tag in SPACED:
                    self._parts.append(" ")
                if tag == "img":
                    self.images.append((node, href))
                if kind == "code":  # highlighting makes a node of every word, so take it in one go
                    self._parts.append(node.text())
                node = None if kind == "code" else node.first_child
        self._end_block(kind)

    def _enter_link(self, link: LexborNode) -> str:
        """The address of a link that leaves the page."""
        href = link.attrs.get("href") or ""
        if self._linked and self._linked[-1] == self._parts[-1]:
            self._parts.append(" ")  # two links with nothing between them are still two words
        return "" if self.links.to(href) == self.links.page else href

    def _add(self, text: str, href: str) -> None:
        self._parts.append(text)
        if href:
            self._linked.append(text)
            if target := self.links.to(href):
                self._keys.append(target.key)

    def _end_block(self, kind: Kind) -> None:
        if not self._parts:
            return
        text = squeeze("".join(self._parts)).removesuffix("¶").rstrip()
        if text:
            link_share = min(len(squeeze(" ".join(self._linked))) / len(text), 1)
            keys = list(dict.fromkeys(self._keys))
            self.blocks.append(Block(text[: self._room], kind, round(link_share, 2), keys))
            self._room -= len(text)
        self._parts, self._linked, self._keys = [], [], []


def _is_line_of_code(node: LexborNode, tag: str) -> bool:
    return tag == "div" and node.attrs.get("class") == "line"


def _is_permalink(link: LexborNode) -> bool:
    return "#" in (link.attrs.get("href") or "") and link.text().strip() in PERMALINK_SIGNS
