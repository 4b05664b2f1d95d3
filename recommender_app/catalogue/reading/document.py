"""Reads a fetched HTML page."""

import re
from dataclasses import dataclass
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from recommender_app.catalogue.addresses import Address, hash63
from recommender_app.catalogue.reading import dates, forms, sections
from recommender_app.catalogue.reading.blocks import Cutter
from recommender_app.catalogue.reading.clues import Clues, Reading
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
NO_TEXT = f"[{IGNORED}], dialog, [role=dialog], [role=alertdialog], .breadcrumb, .breadcrumbs, .sr-only"
NO_TEXT += ", .visually-hidden, .screen-reader-text, select, iframe, video, audio, rt"
PUBLISHED = ("article:published_time", "date", "dc.date", "dc.date.issued", "dcterms.issued", "pubdate")
LIST_CLASSES = {"archive", "paged", "tag-template", "author-template"}  # of WordPress's and Ghost's `body`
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

    main = _main_content(tree)
    asks_password = forms.asks_password(main)
    remove(main, NO_TEXT)
    text = squeeze(main.text(separator=" "))
    # Pages of a gallery may differ in nothing but their image.
    images = [image.attrs.get("src") for image in main.css("img")]
    if IGNORED in main.attrs:
        main = tree.create_node("main")
    content_links = links.all(map(href_of, main.css("a[href]")))
    reading = Reading(
        address,
        _clues(main, head, data, links, crumbs),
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


def _clues(
    main: LexborNode, head: Head, data: LinkedData, links: Links, crumbs: list[tuple[str, str]]
) -> Clues:
    cutter = Cutter(links)
    cutter.cut(main)
    overrules = head.overrules
    if "image" in overrules:
        overrules["image"] = links.file(overrules["image"])
    if "date" in overrules:
        overrules["date"] = dates.first_date([overrules["date"]])
    descriptions = head.all("og:description", "description", "twitter:description") + data.all("description")
    images = (
        head.all("og:image", "og:image:url") + data.all("image", "thumbnailUrl") + head.all("twitter:image")
    )
    named_sections = head.all("article:section") + data.all("articleSection")
    marked, times = _marked_dates(main)
    return Clues(
        blocks=cutter.blocks,
        forms=forms.forms(main),
        titles=[head.title, *head.all("og:title")],
        site_name=head.first("og:site_name"),
        descriptions=list(dict.fromkeys(squeeze(TAG.sub(" ", text)) for text in descriptions)),
        pictures=pictures(images, cutter.images, links),
        published=dates.first_date(
            [*head.all(*PUBLISHED), *data.all("datePublished"), *marked, links.page.path]
        ),
        mentioned_date=dates.first_date(times + dates.bylines(cutter.blocks)),
        section=named_sections[0] if named_sections else sections.section(crumbs, links, head.language),
        language=head.language,
        declared_as=_declared_as(main, head, data),
        articles=sum(article.css_first("a[href]") is not None for article in main.css("article")[:10]),
        overrules=overrules,
    )


def _marked_dates(main: LexborNode) -> tuple[list[str], list[str]]:
    """What is marked as the day of publication, and the first of any other times."""
    marked, times = list[str](), list[str]()
    for node in main.css(":is(time, [itemprop=datePublished])")[:10]:
        value = node.attrs.get("datetime") or node.attrs.get("content") or node.text()[:100]
        (marked if node.attrs.get("itemprop") == "datePublished" else times).append(value)
    return marked[:1], times[:1]


def _declared_as(main: LexborNode, head: Head, data: LinkedData) -> Literal["item", "list", ""]:
    body = main.parser.body
    if body and LIST_CLASSES.intersection((body.attrs.get("class") or "").split()):
        return "list"
    # Many sites give every page the Open Graph type "article", so only the date counts.
    is_item = (
        len(data.items) == 1 or "product" in head.first("og:type") or head.first("article:published_time")
    )
    return "item" if is_item else ""
