"""Fetches from one site as a search engine would: without cookies, and as robots.txt allows."""

import time
from dataclasses import dataclass
from functools import cached_property
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Self
from urllib.parse import parse_qsl

import httpx
from protego import Protego

from recommender_app.catalogue import reading
from recommender_app.catalogue.addresses import Address, Site, is_excluded, parse, site_of
from recommender_app.catalogue.reading import Reading
from recommender_app.conf import conf
from recommender_app.models import Status
from recommender_app.progress import JobError

USER_AGENT = f"Mozilla/5.0 (compatible; {reading.ROBOT_NAME}/1; crawler)"
TIMEOUT = 20
LARGEST_PAGE = 5 * 2**20
LONGEST_PAUSE = 10
MOST_REDIRECTS = 5
HTML_TYPES = ("text/html", "application/xhtml+xml")
REDIRECTS = (301, 302, 303, 307, 308)
GONE = {401: Status.PRIVATE, 403: Status.PRIVATE, 404: Status.NOT_FOUND, 410: Status.NOT_FOUND}


class Unavailable(JobError):
    """The site gave no answer that says anything about the address."""


@dataclass(frozen=True)
class Answer:
    status: Status
    reading: Reading | None = None  # None for a public page means: not modified
    target: Address | None = None  # of a redirect or a canonical link
    follow: tuple[Address, ...] = ()
    for_good: bool = True


class Fetcher:
    def __init__(self, site: Site) -> None:
        self.site = site
        inner = {site_of(public).name: via for public, via in conf().CRAWL_VIA.items()}.get(site.name)
        self._origin = site_of(inner).origin if inner else site.origin
        headers = {"User-Agent": USER_AGENT, "Accept": "text/html,*/*;q=0.5"}
        if inner:
            headers |= {"Host": site.name, "X-Forwarded-Proto": site.scheme}
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        self._client = httpx.Client(headers=headers, cookies=no_cookies, timeout=TIMEOUT, trust_env=not inner)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    @cached_property
    def robots(self) -> Protego:
        return Protego.parse((self.file("/robots.txt", LARGEST_PAGE) or b"").decode("utf-8-sig", "replace"))

    @cached_property
    def delay(self) -> float:
        return min(self.robots.crawl_delay(reading.ROBOT_NAME) or 0, LONGEST_PAUSE)

    def file(self, path: str, limit: int) -> bytes | None:
        """A file such as robots.txt, or None if the site has none."""
        for _ in range(MOST_REDIRECTS):
            response, body = self._get(path, {}, limit, html_only=False)
            if response.status_code not in REDIRECTS:
                return body if response.status_code == 200 else None
            target = self._location(path, response)
            if target is None and path == "/robots.txt":
                raise Unavailable(
                    f"{self.site.origin}{path} redirects to {response.headers.get('location')}, and the "
                    "crawl does not leave the site. Correct SITES, or serve robots.txt from the site itself."
                )
            if target is None:
                break
            path = target.path
        return None

    def page(self, address: Address, etag: str = "", last_modified: str = "") -> Answer:
        if is_excluded(address.path):
            return Answer(Status.EXCLUDED)
        if not self.robots.can_fetch(self.site.origin + address.path, reading.ROBOT_NAME):
            return Answer(Status.ROBOTS)
        time.sleep(self.delay)
        condition = {"If-None-Match": etag} if etag else {"If-Modified-Since": last_modified}
        headers = {name: value for name, value in condition.items() if value and value.isascii()}
        response, body = self._get(address.path, headers, LARGEST_PAGE, html_only=True)
        query = response.headers.get("location", "").partition("?")[2]
        if query and response.status_code in REDIRECTS and self._location(address.path, response) == address:
            # It only adds a parameter that names no page, such as the first tab.
            response, body = self._get(f"{address.path.partition('?')[0]}?{query}", {}, LARGEST_PAGE, True)
        if response.status_code == 304 and headers:
            noindex = reading.says_noindex(response.headers.get("x-robots-tag", ""))
            return Answer(Status.NOINDEX if noindex else Status.PUBLIC)
        if response.status_code in REDIRECTS:
            return self._redirect(address, response)
        if response.status_code in GONE:
            return Answer(GONE[response.status_code])
        if response.status_code != 200:
            raise Unavailable(f"{self._origin}{address.path} answers {response.status_code}.")
        return _read(address, response, body) if _is_html(response) else Answer(Status.NOT_HTML)

    def _redirect(self, address: Address, response: httpx.Response) -> Answer:
        target = self._location(address.path, response)
        parameters = parse_qsl(response.headers.get("location", "").partition("?")[2])
        # A login page is told where to send the visitor back to.
        if any(parse(value, address.site) == address for _, value in parameters):
            return Answer(Status.PRIVATE)
        if target is None:
            return Answer(Status.LEADS_AWAY)
        return Answer(Status.REDIRECT, target=target, for_good=response.status_code in (301, 308))

    def _location(self, path: str, response: httpx.Response) -> Address | None:
        return reading.resolve(self.site.origin + path, response.headers.get("location", ""), self.site.name)

    def _get(
        self, path: str, headers: dict[str, str], limit: int, html_only: bool
    ) -> tuple[httpx.Response, bytes]:
        url, body, deadline = self._origin + path, bytearray(), time.monotonic() + TIMEOUT
        try:
            with self._client.stream("GET", url, headers=headers) as response:
                if _is_html(response) or response.status_code != 200 or not html_only:
                    for chunk in response.iter_bytes():
                        body += chunk
                        if len(body) > limit:
                            break
                        if time.monotonic() > deadline:
                            raise httpx.ReadTimeout("timed out")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unavailable(f"{url} cannot be fetched: {error}.") from error
        if response.status_code == 429 or response.is_server_error:
            retry_after = response.headers.get("retry-after", "")
            time.sleep(min(int(retry_after), LONGEST_PAUSE) if retry_after.isdecimal() else 0)
            raise Unavailable(f"{url} answers {response.status_code}.")
        return response, bytes(body[:limit])


def _is_html(response: httpx.Response) -> bool:
    return bool(response.headers.get("content-type", "").lower().startswith(HTML_TYPES))


def _read(address: Address, response: httpx.Response, body: bytes) -> Answer:
    document = reading.read(body, address, dict(response.headers))
    follow = tuple(document.follow)
    if document.asks_password:
        return Answer(Status.PRIVATE, follow=follow)
    if document.noindex:
        return Answer(Status.NOINDEX, follow=follow)
    status = Status.DUPLICATE if document.canonical else Status.PUBLIC
    return Answer(status, document.reading, document.canonical, follow)
