"""Reads a fetched HTML page."""

import re
from dataclasses import dataclass
from html import unescape
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from recommender_app.catalogue.addresses import Address, hash63
from recommender_app.catalogue.reading import dates, forms, sections
from recommender_app.catalogue.reading.blocks import Cutter, before_teasers, with_teasers
from recommender_app.catalogue.reading.clues import Block, Clues, Declared, Reading
from recommender_app.catalogue.reading.head import NOINDEX, Head, robot_rules
from recommender_app.catalogue.reading.linked_data import LinkedData
from recommender_app.catalogue.reading.links import Links, href_of
from recommender_app.catalogue.reading.parsing import decode, remove, squeeze, tree_of
from recommender_app.catalogue.reading.pictures import pictures

NEVER_CONTENT = "script, style, template, noscript, svg, .recommender-slot, .recommender-box"
MENUS = "nav, aside, [role=navigation], [role=complementary], [role=banner], [role=contentinfo]"
MENUS_OUTSIDE_MAIN = ":is(header, footer):not(article > *, article > * > *), #header, #footer, #menu, #nav"
MENUS_OUTSIDE_MAIN += ", #sidebar, .menu, .nav, .navbar, .sidebar"
IGNORED = "data-kijkook-ignore"
OWN_H1 = f"h1:not([{IGNORED}], [{IGNORED}] *)"
NO_TEXT = f"[{IGNORED}], dialog, [role=dialog], [role=alertdialog], .breadcrumb, .breadcrumbs, .sr-only"
NO_TEXT += ", .visually-hidden, .screen-reader-text, .comments-area, .comment-respond"
NO_TEXT += ", select, iframe, video, audio, rt"
PUBLISHED = ("article:published_time", "date", "dc.date", "dc.date.issued", "dcterms.issued", "pubdate")
# The classes that WordPress and Ghost give the `body`.
LIST_CLASS = re.compile(
    r"\barchive (paged|category|tag|author|date|tax-|post-type-)|\b(tag|author)-template\b"
)
FILE_CLASS = re.compile(r"\battachmentid-[0-9]")
MOST_HEADINGS, LONGEST_HEADING = 3, 300
TAG = re.compile(r"</?(?:p|br|b|i|a|em|strong|span|div|ul|li|h[1-6])\b[^<>]*>", re.IGNORECASE)


@dataclass(frozen=True)
class Document:
    reading: Reading
    follow: list[Address]
    canonical: Address | None
    noindex: bool
    asks_password: bool
    refresh: Address | None  # where an instant meta refresh leads
    alternates: list[Address]  # the same page in other languages


class Outline(NamedTuple):
    """Where a page stands in its site."""

    headings: list[str]
    crumbs: list[tuple[str, str]]
    links: list[Address]


def read(
    body: bytes, address: Address, headers: dict[str, str], ignore_robots_tags: bool = False
) -> Document:
    # The order matters: each step takes out of the tree what the later ones should not see.
    tree = tree_of(decode(body, headers.get("content-type", "")))
    data = LinkedData(tree)
    remove(tree, NEVER_CONTENT)
    head = Head(tree, headers)
    if ignore_robots_tags:  # as on a staging site, where every page has them
        head.robots = robot_rules(headers.get("x-robots-tag", ""))
    links = Links(address, head.base)
    canonical = next(iter(links.all(head.canonicals)), None)
    refresh = links.to(head.refresh) if head.refresh else None
    alternates = links.all(head.alternates)
    linked, follow = _links(tree, head, links)
    crumbs = data.breadcrumbs() or sections.breadcrumbs(tree)

    headings = [squeeze(heading.text())[:LONGEST_HEADING] for heading in tree.css(OWN_H1)[:MOST_HEADINGS]]
    main = _main_content(tree)
    asks_password = forms.asks_password(main)
    remove(main, NO_TEXT)
    text = squeeze(main.text(separator=" "))
    # Pages of a gallery may differ in nothing but their image.
    images = [image.attrs.get("src") for image in main.css("img")]
    if _is_ignored(main):
        main = tree.create_node("main")
    content_links = links.all(map(href_of, main.css("a[href]")))
    reading = Reading(
        address,
        _clues(main, head, data, links, Outline(headings, crumbs, content_links)),
        links=content_links,
        menu_links=sorted(set(linked) - set(content_links)),
        etag=headers.get("etag", ""),
        last_modified=headers.get("last-modified", ""),
        fingerprint=hash63(f"{head.title}\n{text}\n{images}"),
        text_length=len(text),
    )
    return Document(
        reading,
        follow,
        canonical=canonical if canonical != address else None,
        noindex=bool(head.robots & NOINDEX),
        asks_password=asks_password,
        refresh=refresh if refresh != address else None,
        alternates=alternates,
    )


def _links(tree: LexborHTMLParser, head: Head, links: Links) -> tuple[list[Address], list[Address]]:
    """All that the page links to, and the part of that which a crawl may follow."""
    anchors = [(href_of(link), link.attrs.get("rel") or "") for link in tree.css("a[href]")]
    allowed = [href for href, relations in anchors if "nofollow" not in relations.lower()]
    if head.robots & {"nofollow", "none"}:
        allowed = []
    linked, listings = links.all(href for href, _ in anchors), links.listings(allowed)
    return linked + listings, links.all(allowed) + listings


def _main_content(tree: LexborHTMLParser) -> LexborNode:
    """Removes the menus from the tree, and returns what holds the content."""
    main = tree.css_first("main, [role=main]")
    if main is None:
        main = tree.body or tree.css("html")[0]
        remove(main, MENUS_OUTSIDE_MAIN)
    remove(main, MENUS)
    return main


def _is_ignored(node: LexborNode | None) -> bool:
    while node is not None and node.is_element_node:
        if IGNORED in node.attrs:
            return True
        node = node.parent
    return False


def _clues(main: LexborNode, head: Head, data: LinkedData, links: Links, outline: Outline) -> Clues:
    cutter = Cutter(links)
    cutter.cut(main)
    blocks = with_teasers(cutter.blocks, main, head.title)
    inner_headings = {block.text for block in blocks if block.kind == "h1"}
    descriptions = head.all("og:description", "description", "twitter:description") + data.all("description")
    images = [head.images, data.images(), [(head.first("twitter:image"), "")]]
    marked = [_date_in(node) for node in main.css("[itemprop=datePublished]")[:1]]
    times = [_date_in(node) for node in before_teasers(cutter.times, blocks)]
    return Clues(
        blocks=blocks,
        forms=forms.forms(main),
        titles=[head.title, *map(_as_text, head.all("og:title"))],
        outer_headings=[text for text in outline.headings if text and text not in inner_headings],
        site_name=head.first("og:site_name"),
        descriptions=list(dict.fromkeys(map(_as_text, descriptions))),
        pictures=pictures(images, cutter.images, links),
        published=dates.first_date(
            [*head.all(*PUBLISHED), *data.all("datePublished"), *marked, links.page.path]
        ),
        mentioned_date=dates.first_date(times + dates.bylines(blocks)),
        section=_named_section(head, data, cutter, blocks)
        or sections.section(outline.crumbs, links, outline.links, head.language),
        language=head.language,
        declared_as=_declared_as(main, head, data),
        overrules=_overrules(head, links),
    )


def _as_text(value: str) -> str:
    """Many templates put a piece of HTML in a meta tag."""
    return squeeze(TAG.sub(" ", unescape(value)))


def _date_in(node: LexborNode) -> str:
    return (node.attrs.get("datetime") or node.attrs.get("content") or node.text())[:100]


def _named_section(head: Head, data: LinkedData, cutter: Cutter, blocks: list[Block]) -> str:
    categories = [squeeze(link.text()) for link in before_teasers(cutter.categories, blocks)]
    return next(iter(head.all("article:section") + data.all("articleSection") + categories), "")


def _overrules(head: Head, links: Links) -> dict[str, str]:
    overrules = head.overrules
    if "image" in overrules:
        overrules["image"] = links.file(overrules["image"])
    if "date" in overrules:
        overrules["date"] = dates.first_date([overrules["date"]])
    return overrules


def _declared_as(main: LexborNode, head: Head, data: LinkedData) -> Declared:
    body = main.parser.body
    classes = (body and body.attrs.get("class")) or ""
    # A site that was exported to files serves its feeds as HTML.
    if LIST_CLASS.search(classes) or (body and body.first_child and body.first_child.tag in ("rss", "feed")):
        return "list"
    if FILE_CLASS.search(classes):
        return "file"
    # Many sites give every page the Open Graph type "article", so only the date counts.
    is_item = (
        len(data.items) == 1 or "product" in head.first("og:type") or head.first("article:published_time")
    )
    return "item" if is_item else ""
