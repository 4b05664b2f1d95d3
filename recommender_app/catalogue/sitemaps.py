"""The addresses in a site's sitemaps. Only their paths count, since many sitemaps name example.com."""

import zlib
from collections import deque
from collections.abc import Iterator
from urllib.parse import urlsplit
from xml.etree import ElementTree

from recommender_app.catalogue.addresses import Address, parse
from recommender_app.catalogue.fetching import Fetcher, Unavailable

LARGEST_SITEMAP = 50 * 2**20  # the protocol's own limit
MOST_SITEMAPS = 1000
GZIP_MAGIC = b"\x1f\x8b"
GZIP_WINDOW = 31


def listed(fetcher: Fetcher, problems: list[str]) -> Iterator[Address]:
    """Adds a line to `problems` for each sitemap that exists but cannot be read."""
    waiting = deque(map(_path, [*fetcher.robots.sitemaps, fetcher.site.root + "sitemap.xml"]))
    seen = {""}
    while waiting and len(seen) <= MOST_SITEMAPS:
        if (path := waiting.popleft()) in seen:
            continue
        seen.add(path)
        try:
            root = _xml(fetcher.file(path, LARGEST_SITEMAP) or b"")
        except Unavailable as error:
            problems.append(str(error))
        except (ElementTree.ParseError, zlib.error, ValueError) as error:
            problems.append(f"The sitemap {path} cannot be read: {error}.")
        else:
            waiting.extend(_path(loc.text or "") for loc in root.iterfind("{*}sitemap/{*}loc"))
            for loc in root.iterfind("{*}url/{*}loc"):
                if address := parse(_path(loc.text or ""), fetcher.site.name):
                    yield address


def _xml(body: bytes) -> ElementTree.Element:
    if body.startswith(GZIP_MAGIC):
        body = zlib.decompressobj(GZIP_WINDOW).decompress(body, LARGEST_SITEMAP)
    # A site without a sitemap may answer with an ordinary page.
    is_sitemap = b"urlset" in body or b"sitemapindex" in body
    return ElementTree.fromstring(body.lstrip()) if is_sitemap else ElementTree.Element("none")


def _path(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return ""
    return "/" + parts.path.lstrip("/") + (f"?{parts.query}" if parts.query else "")
