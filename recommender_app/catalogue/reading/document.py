"""Reads a fetched HTML page."""

import re
from dataclasses import dataclass

import webencodings
from selectolax.lexbor import LexborHTMLParser, LexborNode

from recommender_app.catalogue.addresses import Address, absolute, hash63, parse, sites

ROBOT_NAME = "kijkook"
MOST_LINKS = 5000
# A page with a password field and less text than this, apart from its forms, is a password prompt.
PROMPT_TEXT = 1000

NOINDEX = {"noindex", "none"}
PAGING = re.compile(r"[?&]((?:page|pagina|p|offset)=[0-9]{1,6})(?:[&#]|$)")
CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
REFRESH = re.compile(r"""0*(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
LINK_HEADER = re.compile(r"""<([^<>]*)>[^<]*?\brel\s*=\s*"?canonical\b""", re.IGNORECASE)
NEVER_CONTENT = "script, style, template, noscript, svg, .recommender-slot, .recommender-box"
MENUS = "nav, aside, [role=navigation], [role=complementary], [role=banner], [role=contentinfo]"
MENUS_OUTSIDE_MAIN = "header, footer, #header, #footer, #menu, #nav, #sidebar, .menu, .nav, .navbar, .sidebar"


@dataclass(frozen=True)
class Reading:
    address: Address
    raw_title: str
    fingerprint: int  # equal for the same content at two addresses
    text_length: int
    links: list[Address]
    menu_links: list[Address]
    etag: str
    last_modified: str
    title: str
    text: str
    language: str
    section: str


@dataclass(frozen=True)
class Document:
    reading: Reading
    follow: list[Address]
    canonical: Address | None
    noindex: bool
    asks_password: bool
    refresh: Address | None  # where an instant meta refresh leads
    alternates: list[Address]  # the same page in other languages


def read(body: bytes, address: Address, headers: dict[str, str]) -> Document:
    label = CHARSET.search(headers.get("content-type", ""))
    encoding = webencodings.lookup(label[1]) if label else None
    # Without a charset in the header, the parser takes the one that the page declares.
    tree = LexborHTMLParser(webencodings.decode(body, encoding)[0] if encoding else body, encoding=True)
    _remove(tree, NEVER_CONTENT)
    base = absolute(sites()[address.site].origin + address.path, _attribute(tree, "base[href]", "href"))
    robots = _robot_rules(tree, headers.get("x-robots-tag", ""))
    links = _links(tree, "a[href]", base, address.site)
    follow = (
        []
        if robots & {"nofollow", "none"}
        else _links(tree, "a[href]:not([rel~=nofollow i])", base, address.site)
    )
    listings = _listings(tree, base, address.site) if follow else []
    canonical = _links(tree, "link[rel~=canonical i][href]", base, address.site)
    if not canonical and (header := LINK_HEADER.search(headers.get("link", ""))):
        canonical = [target] if (target := resolve(base, header[1], address.site)) else []
    instant = REFRESH.match(_attribute(tree, "meta[http-equiv=refresh i]", "content"))
    refresh = resolve(base, instant[1], address.site) if instant else None
    alternates = _links(tree, "link[rel~=alternate i][hreflang][href]", base, address.site)
    raw_title = _squeezed(tree.css_first("title"))
    language = _attribute(tree, "html", "lang") or headers.get("content-language", "").partition(",")[0]
    section = _attribute(tree, 'meta[property="article:section"]', "content") or _section(address, language)
    title = _title(tree)

    main = _main_content(tree)
    content_links = _links(main, "a[href]", base, address.site)
    has_password = main.css_first("input[type=password i]") is not None
    text = main.text(separator=" ")
    form_text = sum(len(_squeezed(form)) for form in main.css("form"))
    words = " ".join(text.split())
    reading = Reading(
        address=address,
        raw_title=raw_title,
        fingerprint=hash63(f"{raw_title}\n{words}"),
        text_length=len(words),
        title=title,
        text=text,
        language=language,
        section=section,
        links=content_links,
        menu_links=sorted({*links, *listings} - set(content_links)),
        etag=headers.get("etag", ""),
        last_modified=headers.get("last-modified", ""),
    )
    return Document(
        reading,
        follow + listings,
        canonical=canonical[0] if canonical and canonical[0] != address else None,
        noindex=bool(robots & NOINDEX),
        asks_password=has_password and len(_squeezed(main)) - form_text < PROMPT_TEXT,
        refresh=refresh if refresh != address else None,
        alternates=alternates,
    )


def says_noindex(header: str) -> bool:
    return bool(_robot_rules(LexborHTMLParser(""), header) & NOINDEX)


def is_listing(address: Address) -> bool:
    """Whether this is a further page of a list, which is fetched for its links and is no page itself."""
    return "?" in address.path and parse(address.path, address.site) != address


def _listings(tree: LexborHTMLParser, base: str, site: str) -> list[Address]:
    listings = []
    for link in tree.css('a[href*="="]:not([rel~=nofollow i])')[:MOST_LINKS]:
        href = link.attrs.get("href") or ""
        if (
            (paging := PAGING.search(href))
            and (page := resolve(base, href, site))
            and paging[1] not in page.path
        ):
            path = page.path + ("&" if "?" in page.path else "?") + paging[1]
            listings.append(Address(site, path, hash63(path)))
    return listings


def resolve(base: str, href: str, site: str) -> Address | None:
    """Where `href` leads from `base`, if that is on the site."""
    address = parse(absolute(base, href))
    return address if address and address.site == site else None


def _links(node: LexborHTMLParser | LexborNode, selector: str, base: str, site: str) -> list[Address]:
    hrefs = list(dict.fromkeys(link.attrs.get("href") or "" for link in node.css(selector)))[:MOST_LINKS]
    return [address for href in hrefs if (address := resolve(base, href, site))]


def _attribute(tree: LexborHTMLParser, selector: str, name: str) -> str:
    node = tree.css_first(selector)
    return (node.attrs.get(name) or "").strip() if node else ""


def _squeezed(node: LexborNode | None) -> str:
    return " ".join(node.text().split()) if node else ""


def _robot_rules(tree: LexborHTMLParser, header: str) -> set[str]:
    metas = tree.css(f"meta[name=robots i], meta[name={ROBOT_NAME} i]")
    # A header's rule for one named robot counts for us too: when in doubt, a page is not public.
    rules = ",".join([header, *(meta.attrs.get("content") or "" for meta in metas)]).lower()
    rules = rules.replace(": ", ":").replace("max-image-preview:none", "")
    return set(rules.replace(",", " ").replace(":", " ").replace(";", " ").split())


def _title(tree: LexborHTMLParser) -> str:
    """The title without the site's name, where the page says it that way too."""
    title = _squeezed(tree.css_first("title"))
    own_heading = _squeezed(tree.css_first("main h1, [role=main] h1, article h1"))
    if own_heading and (own_heading in title or not title):
        return own_heading
    heading = _squeezed(tree.css_first("h1"))
    if heading and title.startswith(heading) and not tree.css_first("header h1"):
        return heading
    return _attribute(tree, 'meta[property="og:title"]', "content") or title or heading


def _section(address: Address, language: str) -> str:
    folders = address.path.removeprefix(sites()[address.site].root).partition("?")[0].split("/")[:-1]
    return next((folder for folder in folders if folder.lower() != language.lower()), "")


def _main_content(tree: LexborHTMLParser) -> LexborNode:
    """Removes the menus from the tree, and returns what holds the content."""
    main = tree.css_first("main, [role=main]")
    if main is None:
        main = tree.body or tree.css("html")[0]
        _remove(main, MENUS_OUTSIDE_MAIN)
    _remove(main, MENUS)
    return main


def _remove(within: LexborHTMLParser | LexborNode, selector: str) -> None:
    # Innermost first, since a removed node takes its descendants with it.
    for node in reversed(within.css(f":is({selector}):not(html, body, main, [role=main])")):
        node.decompose()
