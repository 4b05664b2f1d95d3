"""What a request says about where it is, and where it comes from."""

from functools import lru_cache
from urllib.parse import urlsplit

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest
from django.utils.encoding import escape_uri_path

from recommender_app.catalogue.addresses import (
    LONGEST_ADDRESS,
    Address,
    first_site,
    parse,
    site_at,
    site_of,
    sites,
)
from recommender_app.conf import conf

_escaped = lru_cache(4096)(escape_uri_path)


def site_of_request(request: HttpRequest) -> str | None:
    try:
        return first_site() if len(sites()) == 1 else site_at(request.get_host())
    except DisallowedHost:
        return None


def address_of(request: HttpRequest, path: str | None = None) -> Address | None:
    """The address of the request, or of another path on its site."""
    site = site_of_request(request)
    if path is None:
        path = (
            request.get_full_path()
            if conf().PAGE_PARAMETERS
            else _escaped(request.path[: LONGEST_ADDRESS + 1])
        )
    return None if site is None else parse(path, site)


def referrer_of(request: HttpRequest) -> Address | None:
    url = request.META.get("HTTP_REFERER", "")
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if parts.netloc == request.META.get("HTTP_HOST", request.META.get("SERVER_NAME")):
        return address_of(request, f"{parts.path}?{parts.query}")
    address = parse(url)
    return address if address and address.site else None


def hides_referrer(request: HttpRequest) -> bool:
    """Whether a page of this site led here, whose referrer policy gives its origin at most."""
    names_a_page = request.META.get("HTTP_REFERER", "").removesuffix("/").count("/") > 2
    return request.META.get("HTTP_SEC_FETCH_SITE") == "same-origin" and not names_a_page


def is_same_origin(request: HttpRequest) -> bool:
    if fetched_from := request.META.get("HTTP_SEC_FETCH_SITE"):
        return bool(fetched_from == "same-origin")
    # Browsers send Sec-Fetch-Site only over HTTPS and to localhost.
    try:
        origin = request.META.get("HTTP_ORIGIN", "")
        return bool(origin) and (urlsplit(origin).netloc == request.get_host() or _is_lone_site(origin))
    except (ValueError, DisallowedHost):
        return False


def _is_lone_site(origin: str) -> bool:
    """A proxy may have replaced the Host header."""
    return bool(conf().SITES) and list(sites()) == [site_of(origin).name]
