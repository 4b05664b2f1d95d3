"""The addresses in a site's sitemaps. Only their paths count, since many sitemaps name example.com."""

import re
import zlib
from collections import deque
from collections.abc import Iterator
from io import BytesIO
from urllib.parse import urlsplit
from xml.etree import ElementTree

from recommender_app.catalogue.addresses import Address, parse
from recommender_app.catalogue.client import Unavailable
from recommender_app.catalogue.fetching import Fetcher
from recommender_app.conf import conf
from recommender_app.words import words as _

LARGEST_SITEMAP = 50 * 2**20  # the protocol's own limit
MOST_SITEMAPS = 1000
GZIP_MAGIC = b"\x1f\x8b"
GZIP_WINDOW = 31
XML_ROOT = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>]")
TEXT_LINE = re.compile(r"^[ \t]*(https?://\S+)[ \t\r]*$", re.MULTILINE)
# For each kind of entry, the elements with its address and its date. The last two are of RSS and Atom.
ENTRIES = {
    "sitemap": ("loc", "lastmod"),
    "url": ("loc", "lastmod"),
    "item": ("link", "pubDate"),
    "entry": ("link", "updated"),
}


def listed(fetcher: Fetcher, problems: list[str]) -> dict[Address, str]:
    """Each address with its `lastmod`. Adds a line to `problems` for each sitemap that cannot be read."""
    waiting = deque(map(_path, [*fetcher.robots.sitemaps, fetcher.site.root + "sitemap.xml"]))
    seen, found = {""}, dict[Address, str]()
    while waiting and len(seen) <= MOST_SITEMAPS:
        if (path := waiting.popleft()) in seen:
            continue
        if len(found) > 2 * conf().CRAWL_LIMIT:
            problems.append(_("The sitemaps list far more addresses than CRAWL_LIMIT, so not all were read."))
            break
        seen.add(path)
        try:
            for kind, url, lastmod in _entries(fetcher.file(path, LARGEST_SITEMAP) or b""):
                if kind == "sitemap":
                    waiting.append(_path(url))
                elif address := parse(_path(url), fetcher.site.name):
                    found[address] = found.get(address) or lastmod
        except Unavailable as error:
            problems.append(str(error))
        except (ElementTree.ParseError, zlib.error, ValueError, LookupError) as error:
            problems.append(_("The sitemap %(path)s cannot be read: %(error)s.", path=path, error=error))
    return found


def _entries(body: bytes) -> Iterator[tuple[str, str, str]]:
    """The kind, address and date of each entry."""
    if body.startswith(GZIP_MAGIC):
        body = zlib.decompressobj(GZIP_WINDOW).decompress(body, LARGEST_SITEMAP)
    if XML_ROOT.search(body):
        yield from _xml_entries(body)
    elif b"<" not in body:  # a site without a sitemap may answer with an ordinary page
        yield from (("url", url, "") for url in TEXT_LINE.findall(body.decode("utf-8-sig", "replace")))


def _xml_entries(body: bytes) -> Iterator[tuple[str, str, str]]:
    for _event, entry in ElementTree.iterparse(BytesIO(body.lstrip())):
        if (kind := _name(entry)) in ENTRIES and len(entry):
            address, date = ENTRIES[kind]
            texts = {_name(child): child.text.strip() for child in entry if child.text}
            lastmod = texts.get(date, "")
            if url := texts.get(address):
                yield kind, url, lastmod
            # Atom's link to its page, or a sitemap's to a translation, whose date we do not know.
            for link in entry:
                if (href := link.get("href")) and link.get("rel", "alternate") == "alternate":
                    yield kind, href, "" if link.get("hreflang") else lastmod
            entry.clear()


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _path(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return ""
    return "/" + parts.path.lstrip("/") + (f"?{parts.query}" if parts.query else "")
