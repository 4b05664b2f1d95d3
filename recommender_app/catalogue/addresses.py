"""One spelling for every address, and the site that it belongs to."""

import re
from hashlib import blake2b
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import (
    SplitResult,
    parse_qsl,
    quote,
    unquote,
    unquote_to_bytes,
    urlencode,
    urljoin,
    urlsplit,
)

from recommender_app.conf import cached_per_settings, conf

LONGEST_ADDRESS = 2000
UNESCAPED = "/:@&+$,;=!*'()"
PLAIN_PATH = re.compile(r"/(?!/)[\w/.~-]*", re.ASCII)  # what no step of parsing would change
CAMPAIGN_PARAMETER = re.compile(r"(utm|mtm|pk|mc|gad)_\w+|\w+clid|[gw]braid|_g[al]|srsltid")
INDEX_FILES = ("index.html", "index.htm", "index.php")
MEDIA = re.compile(r"\.(avif|docx|gif|gz|jpe?g|mp[34]|pdf|png|pptx|svg|webp|xlsx|zip)$", re.IGNORECASE)
DEFAULT_PORTS = {"http": ":80", "https": ":443"}


class Site(NamedTuple):
    name: str  # the host, with its port if that is unusual; empty for the unnamed site
    scheme: str = ""
    root: str = "/"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.name}"


class Address(NamedTuple):
    site: str
    path: str  # with those query parameters that name a page
    key: int


def hash63(text: str) -> int:
    """A hash that fits a signed 64-bit column on every database."""
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()) >> 1


@cached_per_settings(64)
def site_salt(site: str) -> int:
    return hash63(site)


def address_hash(site: str, key: int) -> int:
    return site_salt(site) ^ key


def site_of(url: str) -> Site:
    parts = urlsplit(url)
    return Site(_host(parts), parts.scheme, clean_path(parts.path.rstrip("/") + "/"))


@cached_per_settings()
def sites() -> dict[str, Site]:
    return {site.name: site for site in map(site_of, conf().SITES)} or {"": Site("")}


def first_site() -> str:
    return next(iter(sites()))


def staging_password(site: str) -> str | None:
    """None unless this is a staging site. Then "name:password", or empty if it asks for none."""
    return {site_of(url).name: password for url, password in conf().STAGING_PASSWORDS.items()}.get(site)


def site_at(host: str) -> str | None:
    """The site that a request to this host is for. A lone site answers under any name."""
    if len(sites()) == 1:
        return first_site()
    host = host.lower().removesuffix(":80").removesuffix(":443")
    return host if host in sites() else None


def parse(url: str, site: str | None = None) -> Address | None:
    """None for what cannot be one of our pages. A bare path lies on `site`, or else on the first site."""
    return _parse(url, site) if len(url) <= LONGEST_ADDRESS * 2 else None


@cached_per_settings(8192)
def _parse(url: str, site: str | None) -> Address | None:
    site = first_site() if site is None else site
    if site in sites() and len(url) <= LONGEST_ADDRESS and PLAIN_PATH.fullmatch(url):
        return Address(site, url, hash63(url))
    try:
        parts = urlsplit(url.strip())
        path = clean_path(parts.path or ("/" if parts.netloc else "")) + _clean_query(parts.query)
    except ValueError:
        return None
    if parts.netloc and conf().SITES:
        site = _host(parts)
    # In an href, a path that starts with two slashes would name another host.
    if not path.startswith("/") or path.startswith("//") or "%00" in path or len(path) > LONGEST_ADDRESS:
        return None
    if parts.scheme not in ("", "http", "https") or site not in sites():
        return None
    return Address(site, path, hash63(normalize("NFC", unquote(path, errors="surrogateescape"))))


def home_of(site: Site) -> Address:
    home = parse(site.root, site.name)
    assert home
    return home


def stem_of(path: str) -> str:
    """What `/a`, `/a/`, `/a//` and `/a/index.html` have in common."""
    path, mark, query = path.partition("?")
    names = [name for name in path.split("/") if name]
    if names and names[-1] in INDEX_FILES:
        names.pop()
    return "".join(f"/{name}" for name in names) + mark + query


def other_spellings(address: Address) -> list[Address]:
    """The usual addresses at which a server may show the same page."""
    stem, mark, query = stem_of(address.path).partition("?")
    paths = (stem + end + mark + query for end in ("", "/", "/index.html"))
    return [other for path in paths if path != address.path and (other := parse(path, address.site))]


def folders_of(path: str, root: str) -> list[str]:
    """The sections that a page lies in or is the front of, outermost first: `/a/b` gives `/a/`, `/a/b/`."""
    names = stem_of(path.removeprefix(root)).partition("?")[0].split("/")[1:]
    return [root + "/".join(names[: depth + 1]) + "/" for depth in range(len(names))]


def address_or_error(url: str) -> Address:
    address = parse(url)
    if address is None:
        raise ValueError(
            f"{url[:100]!r} is neither a path that starts with / nor an address on one of the SITES."
        )
    return address


def absolute(base: str, href: str) -> str:
    try:
        return urljoin(base, href.strip())
    except ValueError:
        return ""


def without_origin(url: str) -> str:
    return re.sub(r"^https?://[^/?#]*/?", "/", url, flags=re.IGNORECASE)


def has_own_query(url: str) -> bool:
    """Whether a dropped parameter may have changed what the page shows, as a search term does."""
    if "?" not in url:
        return False
    query = url.partition("?")[2].partition("#")[0]
    names = [pair.partition("=")[0] for pair in query.split("&") if pair]
    return any(
        name not in conf().PAGE_PARAMETERS and not CAMPAIGN_PARAMETER.fullmatch(name) for name in names
    )


def is_excluded(path: str) -> bool:
    return any(re.search(pattern, readable(path)) or re.search(pattern, path) for pattern in conf().EXCLUDE)


def readable(path: str) -> str:
    return unquote_to_bytes(path).decode(errors="replace")


def _host(parts: SplitResult) -> str:
    return parts.netloc.lower().removesuffix(DEFAULT_PORTS.get(parts.scheme, ""))


def clean_path(path: str) -> str:
    return quote(unquote_to_bytes(path), UNESCAPED)


def _clean_query(query: str) -> str:
    if not query or not conf().PAGE_PARAMETERS:
        return ""
    kept = sorted(pair for pair in parse_qsl(query) if pair[0] in conf().PAGE_PARAMETERS)
    return "?" + urlencode(kept) if kept else ""
