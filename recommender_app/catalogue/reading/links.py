"""Where the links of a page lead."""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborNode

from recommender_app.catalogue.addresses import Address, absolute, hash63, parse, sites

MOST_LINKS = 5000
PAGING = re.compile(r"[?&]((?:page|pagina|p|offset)=[0-9]{1,6})(?:[&#]|$)")
FROM_THE_ROOT = re.compile(r"/(?:[\w~-][\w.~-]*/)*(?:[\w~-][\w.~-]*)?", re.ASCII)  # no `..` and no `//`


def resolve(base: str, href: str, site: str) -> Address | None:
    """Where `href` leads from `base`, if that is on the site."""
    address = parse(absolute(base, href))
    return address if address and address.site == site else None


def is_listing(address: Address) -> bool:
    """Whether this is a further page of a list, which is fetched for its links and is no page itself."""
    return "?" in address.path and parse(address.path, address.site) != address


def href_of(link: LexborNode) -> str:
    return link.attrs.get("href") or ""


class Links:
    """Resolves each link of one page once, since that is the dearest part of reading it."""

    def __init__(self, page: Address, base_href: str) -> None:
        self.page = page
        self.origin = sites()[page.site].origin
        self.base = absolute(self.origin + page.path, base_href) if base_href else self.origin + page.path
        self._resolved: dict[str, Address | None] = {}

    def to(self, href: str) -> Address | None:
        href = href.partition("#")[0]
        if href not in self._resolved and len(self._resolved) < MOST_LINKS:
            is_plain = FROM_THE_ROOT.fullmatch(href) and self.base.startswith(self.origin + "/")
            site = self.page.site
            self._resolved[href] = parse(href, site) if is_plain else resolve(self.base, href, site)
        return self._resolved.get(href)

    def all(self, hrefs: Iterable[str]) -> list[Address]:
        return list(dict.fromkeys(filter(None, map(self.to, hrefs))))

    def listings(self, hrefs: Iterable[str]) -> list[Address]:
        """The further pages of a list among these links."""
        listings = {}
        for href in hrefs:
            if (paging := PAGING.search(href)) and (page := self.to(href)) and paging[1] not in page.path:
                path = page.path + ("&" if "?" in page.path else "?") + paging[1]
                listings[path] = Address(page.site, path, hash63(path))
        return list(listings.values())

    def file(self, src: str) -> str:
        """A path for a file on the site, a whole address for one elsewhere, and else nothing."""
        url = absolute(self.base, src) if src.strip() else ""
        path = url.removeprefix(self.origin)
        if path != url and path.startswith("/") and not path.startswith(("//", "/\\")):
            return path
        return url if url.lower().startswith(("http://", "https://")) else ""
