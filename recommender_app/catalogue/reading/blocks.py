"""Cuts the content of a page into blocks of text."""

from selectolax.lexbor import LexborNode

from recommender_app.catalogue.addresses import Address
from recommender_app.catalogue.reading.clues import HEADINGS, Block, Kind
from recommender_app.catalogue.reading.links import Links
from recommender_app.catalogue.reading.parsing import squeeze

# More than is stored as the page's text, since some of it will turn out to be template.
MOST_TEXT = 30_000
MOST_BLOCKS = 1500
MOST_TEASERS = 30

KINDS: dict[str, Kind] = {
    "h1": "h1",
    "h2": "h2",
    **dict.fromkeys(["h3", "h4", "h5", "h6"], "heading"),
    **dict.fromkeys(["figcaption", "caption", "label", "legend", "address"], "caption"),
    "pre": "code",
}
DIV_KINDS: dict[str | None, Kind] = {"line": "code", "title": "h2", "page-title": "h2"}  # by class
BLOCKS = {
    *KINDS,
    *("p", "div", "li", "dt", "dd", "tr", "ul", "ol", "dl", "table", "hr", "blockquote", "center", "figure"),
    *("section", "article", "header", "footer", "form", "fieldset", "details", "summary"),
}
NOTED = {"br", "td", "th", "img", "time", "button"}
PERMALINK_SIGNS = {"¶", "#", "§", "🔗", "⚓", "\u200b", "\uf0c1"}  # the last is an icon font's chain


class Cutter:
    """Walks the tree once, without recursion, since a page may be nested very deeply."""

    def __init__(self, links: Links) -> None:
        self.links = links
        self.blocks: list[Block] = []
        self.images: list[tuple[LexborNode, str]] = []  # each with the link around it
        self.times: list[tuple[int, LexborNode]] = []  # each with the number of its block
        self.categories: list[tuple[int, LexborNode]] = []  # links to the page's category, likewise
        self._room = MOST_TEXT
        self._parts: list[str] = []
        self._linked: list[str] = []
        self._keys: list[int] = []
        self._target: Address | None = None  # of the link that we are in

    def cut(self, root: LexborNode) -> None:
        node, href = root.first_child, ""
        kind: Kind = "text"
        parents: list[tuple[LexborNode, bool, Kind, str]] = []
        while self._room > 0:
            if node is None:
                if not parents:
                    break
                parent, is_block, outer_kind, href = parents.pop()
                if is_block and self._parts:
                    self._end_block(kind)
                node, kind = parent.next, outer_kind
            elif (tag := node.tag or "") == "-text":
                text = node.text_content or ""
                if href:
                    self._add_linked(text, href, kind)
                elif self._parts or not text.isspace():
                    self._parts.append(text)
                node = node.next
            elif tag in BLOCKS:
                parents.append((node, True, kind, href))
                if self._parts:
                    self._end_block(kind)
                kind = (DIV_KINDS.get(node.attrs.get("class")) if tag == "div" else KINDS.get(tag)) or kind
                if kind == "code":  # highlighting makes a node of every word, so take it in one go
                    self._parts.append(node.text())
                node = None if kind == "code" else node.first_child
            elif tag == "a" and _is_permalink(node):
                node = node.next
            else:
                parents.append((node, False, kind, href))
                if tag == "a":
                    href = self._enter_link(node)
                elif tag in NOTED:
                    self._note(node, tag, href)
                node = node.first_child
        self._end_block(kind)

    def _note(self, node: LexborNode, tag: str, href: str) -> None:
        if tag == "time":
            self.times.append((len(self.blocks), node))
        else:
            self._parts.append(" ")
        if tag == "img":
            self.images.append((node, "" if href == "#" else href))

    def _enter_link(self, link: LexborNode) -> str:
        """The address of the link, or "#" if it stays on the page."""
        attributes = link.attributes
        href = attributes.get("href") or ""
        if "category" in (attributes.get("rel") or ""):
            self.categories.append((len(self.blocks), link))
        if self._linked and self._linked[-1] == self._parts[-1]:
            self._parts.append(" ")  # two links with nothing between them are still two words
        self._target = self.links.to(href) if href else None
        return "#" if self._target == self.links.page else href

    def _add_linked(self, text: str, href: str, kind: Kind) -> None:
        self._parts.append(text)
        # A heading often links to itself. Other links within the page are a table of contents.
        if href != "#" or kind not in HEADINGS:
            self._linked.append(text)
            if href != "#" and self._target:
                self._keys.append(self._target.key)

    def _end_block(self, kind: Kind) -> None:
        if text := squeeze("".join(self._parts)).removesuffix("¶").rstrip():
            share = round(min(len(squeeze(" ".join(self._linked))) / len(text), 1), 2) if self._linked else 0
            self.blocks.append(Block(text[: self._room], kind, share, list(dict.fromkeys(self._keys))))
            self._room = self._room - len(text) if len(self.blocks) < MOST_BLOCKS else 0
        self._parts, self._linked, self._keys = [], [], []


def _is_permalink(link: LexborNode) -> bool:
    return "#" in (link.attrs.get("href") or "") and _short_text(link) in PERMALINK_SIGNS


def _short_text(node: LexborNode) -> str:
    """The text of a node that has just one piece. Collecting more would be slow where links are nested."""
    for _ in range(3):
        if (child := node.first_child) is None or child.next is not None:
            break
        node = child
    return (node.text_content or "").strip()


def with_teasers(blocks: list[Block], main: LexborNode, title: str) -> list[Block]:
    """Marks the headings that stand for other pages."""
    if not any(block.kind in HEADINGS for block in blocks):
        return blocks
    in_articles = _article_teasers(main, title)
    return [
        block._replace(kind="teaser")
        if block.kind in HEADINGS and (block.text in in_articles or _links_on(block))
        else block
        for block in blocks
    ]


def before_teasers(found: list[tuple[int, LexborNode]], blocks: list[Block]) -> list[LexborNode]:
    """The first of these nodes, unless it comes after a teaser and so is about another page."""
    return [node for at, node in found[:1] if all(block.kind != "teaser" for block in blocks[: at + 1])]


def _links_on(heading: Block) -> bool:
    # Outside an `article`, an `h1` that is a link is the site's masthead.
    return heading.kind != "h1" and heading.link_share > 0.8 and bool(heading.links)


def _article_teasers(main: LexborNode, title: str) -> set[str]:
    """An `article` is a teaser if a link in it has its name, or if it is one of several with a link."""
    linking, named = set(), set()
    for article in main.css("article")[:MOST_TEASERS]:
        heading = article.css_first("h1, h2, h3, h4")
        name = squeeze(heading.text()) if heading else ""
        links = article.css('a[href]:not([href^="#"])')[:MOST_TEASERS] if name and name not in title else []
        if links:
            linking.add(name)
        if any(name in squeeze(link.attrs.get("aria-label") or link.text()) for link in links):
            named.add(name)
    return linking if len(linking) > 2 else named
