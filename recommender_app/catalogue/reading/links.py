"""Where the links of a page lead."""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborNode

from recommender_app.catalogue.addresses import Address, absolute, hash63, parse, sites

MOST_LINKS = 5000
PAGING = re.compile(r"[?&]((?:page|pagina|p|offset)=[0-9]{1,6})(?:[&#]|$)")
PLAIN_STEPS = r"(?:[\w~-][\w.~-]*+/)*+(?:[\w~-][\w.~-]*+)?"  # no `..` and no `//`
FROM_THE_ROOT = re.compile("/" + PLAIN_STEPS, re.ASCII)
RELATIVE = re.compile(r"(?=.)(?:\.\./){0,20}" + PLAIN_STEPS, re.ASCII)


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
        path = self.base.removeprefix(self.origin)
        self._folder = path[: path.rfind("/") + 1] if FROM_THE_ROOT.fullmatch(path) else ""
        self._resolved: dict[str, Address | None] = {}

    def to(self, href: str) -> Address | None:
        href = href.partition("#")[0]
        if href not in self._resolved and len(self._resolved) < MOST_LINKS:
            self._resolved[href] = self._resolve(href)
        return self._resolved.get(href)

    def _resolve(self, href: str) -> Address | None:
        """Most links are plain enough to do without `urljoin`."""
        path = href.removeprefix(self.origin)
        if self._folder and path == href and RELATIVE.fullmatch(href):
            folder = self._folder
            while path.startswith("../"):
                folder, path = folder[: folder.rfind("/", 0, -1) + 1] or "/", path[3:]
            return parse(folder + path, self.page.site)
        if self._folder and FROM_THE_ROOT.fullmatch(path):
            return parse(path, self.page.site)
        return resolve(self.base, href, self.page.site)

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
        if self._folder and FROM_THE_ROOT.fullmatch(path := src.removeprefix(self.origin)):
            return path
        url = absolute(self.base, src) if src.strip() else ""
        path = url.removeprefix(self.origin)
        if path != url and path.startswith("/") and not path.startswith(("//", "/\\")):
            return path
        return url if url.lower().startswith(("http://", "https://")) else ""
