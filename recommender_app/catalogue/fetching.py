"""Fetches from one site as a search engine would, and says what each answer means."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self
from urllib.parse import parse_qsl

import httpx
from protego import Protego

from recommender_app.catalogue import reading
from recommender_app.catalogue.addresses import (
    Address,
    Site,
    home_of,
    is_excluded,
    parse,
    staging_password,
    without_origin,
)
from recommender_app.catalogue.client import Client, Unavailable, is_html
from recommender_app.catalogue.reading import ROBOT_NAME, Reading
from recommender_app.models import Status
from recommender_app.words import words as _

LARGEST_PAGE = 5 * 2**20
LONGEST_DELAY = 10
MOST_REDIRECTS = 5
ROBOTS_HEADER = "x-robots-tag"
REDIRECTS = (301, 302, 303, 307, 308)
GONE = {401: Status.PRIVATE, 403: Status.PRIVATE, 404: Status.NOT_FOUND, 410: Status.NOT_FOUND}


class OffSite(Unavailable):
    """A file redirects to another host."""


class Bars(NamedTuple):
    """The ways in which a site can shut robots out."""

    robots_txt: bool = False
    header: bool = False
    tag: bool = False


@dataclass(frozen=True)
class Answer:
    status: Status
    reading: Reading | None = None  # None for a public page means: not modified
    target: Address | None = None  # of a redirect or a canonical link
    follow: tuple[Address, ...] = ()
    for_good: bool = True
    to_https: bool = False


class Fetcher:
    def __init__(self, site: Site, is_patient: bool = False) -> None:
        """Only a fetcher that `is_patient` waits and tries again. A web worker has no time for that."""
        self.site = site
        self.client = Client(site, is_patient)
        self.is_staging = staging_password(site.name) is not None
        self.lifted = Bars()  # those that we do not obey

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.client.close()

    @cached_property
    def robots(self) -> Protego:
        return Protego.parse((self.file("/robots.txt", LARGEST_PAGE) or b"").decode("utf-8-sig", "replace"))

    def read_robots(self) -> None:
        """Comes before any page. Raises Unavailable if we cannot know what may be fetched."""
        self.client.pace.delay = min(self.robots.crawl_delay(ROBOT_NAME) or 0, LONGEST_DELAY)
        self.lifted = self._bars_on_staging() if self.is_staging else Bars()

    def _bars_on_staging(self) -> Bars:
        """What shuts robots out of a whole staging site says nothing about its single pages."""
        home = home_of(self.site)
        response, body = self._follow(home.path, LARGEST_PAGE)
        return Bars(
            robots_txt=not self.robots.can_fetch(self.site.origin + home.path, ROBOT_NAME),
            header=reading.says_noindex(response.headers.get(ROBOTS_HEADER, "")),
            tag=reading.read(body, home, {}).noindex,
        )

    def file(self, path: str, limit: int) -> bytes | None:
        """A file such as robots.txt, or None if the site has none."""
        response, body = self._follow(path, limit)
        return body if response.status_code == 200 else None

    def _follow(self, path: str, limit: int) -> tuple[httpx.Response, bytes]:
        for _hop in range(MOST_REDIRECTS):
            response, body = self.client.get(path, {}, limit, html_only=False)
            if response.status_code not in REDIRECTS:
                break
            target = self._location(path, response)
            if target is None:
                elsewhere = response.headers.get("location", "").partition("?")[0]
                raise OffSite(
                    _(
                        "%(url)s redirects to %(elsewhere)s, and the crawl does not leave the "
                        "site. Correct SITES, or serve that file from the site itself.",
                        url=self.site.origin + path,
                        elsewhere=elsewhere,
                    )
                )
            path = target.path
        return response, body

    def ban_on(self, address: Address) -> Status | None:
        """Why the address may not be fetched, if so."""
        if is_excluded(address.path):
            return Status.EXCLUDED
        if self.lifted.robots_txt or self.robots.can_fetch(self.site.origin + address.path, ROBOT_NAME):
            return None
        return Status.ROBOTS

    def page(self, address: Address, etag: str = "", modified: str = "", is_broken: bool = False) -> Answer:
        if ban := self.ban_on(address):
            return Answer(ban)
        condition = {"If-None-Match": etag} if etag else {"If-Modified-Since": modified}
        headers = {name: value for name, value in condition.items() if value and value.isascii()}
        response, body = self.client.get(address.path, headers, LARGEST_PAGE, True, is_broken)
        query = response.headers.get("location", "").partition("?")[2]
        if query and response.status_code in REDIRECTS and self._location(address.path, response) == address:
            # It only adds a parameter that names no page, such as the first tab.
            path = f"{address.path.partition('?')[0]}?{query}"
            response, body = self.client.get(path, {}, LARGEST_PAGE, True, is_broken)
        code = response.status_code
        if self.lifted.header:
            response.headers.pop(ROBOTS_HEADER, None)
        if code == 304 and headers:
            noindex = reading.says_noindex(response.headers.get(ROBOTS_HEADER, ""))
            return Answer(Status.NOINDEX if noindex else Status.PUBLIC)
        if code in REDIRECTS:
            return self._redirect(address, response)
        if response.is_client_error:
            return Answer(GONE.get(code, Status.REFUSED))
        if code != 200:
            raise Unavailable(
                _("%(url)s answers %(code)s.", url=self.client.origin + address.path, code=code), code
            )
        return self._read(address, response, body) if is_html(response) else Answer(Status.NOT_HTML)

    def _redirect(self, address: Address, response: httpx.Response) -> Answer:
        location, target = response.headers.get("location", ""), self._location(address.path, response)
        # A login page is told where to send the visitor back to.
        if any(
            parse(value, address.site) == address for _name, value in parse_qsl(location.partition("?")[2])
        ):
            return Answer(Status.PRIVATE)
        if target in (None, address):
            is_upgrade = location.startswith("https:") and self.client.origin.startswith("http:")
            is_same = parse(without_origin(location), address.site) == address
            return Answer(Status.LEADS_AWAY, to_https=is_upgrade and is_same)
        return Answer(Status.REDIRECT, target=target, for_good=response.status_code in (301, 308))

    def _location(self, path: str, response: httpx.Response) -> Address | None:
        return reading.resolve(self.site.origin + path, response.headers.get("location", ""), self.site.name)

    def _read(self, address: Address, response: httpx.Response, body: bytes) -> Answer:
        document = reading.read(body, address, dict(response.headers), self.lifted.tag)
        follow = (*document.follow, *document.alternates)
        if document.refresh:
            # A refresh does not say whether it is for good. A canonical link to the same page does.
            for_good = document.canonical == document.refresh
            return Answer(Status.REDIRECT, target=document.refresh, for_good=for_good)
        if document.asks_password:
            return Answer(Status.PRIVATE, follow=follow)
        if document.noindex:
            return Answer(Status.NOINDEX, follow=follow)
        status = Status.DUPLICATE if document.canonical else Status.PUBLIC
        return Answer(status, document.reading, document.canonical, follow)
