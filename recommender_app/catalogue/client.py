"""Sends requests to one site: without cookies, at a pace that it can bear, and again if they fail."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy
from math import inf

import httpx

from recommender_app.catalogue.addresses import Site, site_of, staging_password
from recommender_app.catalogue.pacing import Pace, seconds_asked
from recommender_app.catalogue.reading import ROBOT_NAME
from recommender_app.catalogue.request_log import unlogged
from recommender_app.conf import conf
from recommender_app.progress import JobError
from recommender_app.words import words as _

USER_AGENT = f"Mozilla/5.0 (compatible; {ROBOT_NAME}/1; crawler)"
HTML_TYPES = ("text/html", "application/xhtml+xml")
TRY_LATER = (408, 425, 429)
TIMEOUT = 20
SLOW_ANSWER = 3
# Seconds before each further try. A site that limits our rate needs longer than one that stumbled.
RETRY_WAITS = (0.1, 0.5)
RATE_LIMIT_WAITS = (0.5, 2.0, 8.0)
LONGEST_WAIT = 120  # a site that asks for more is left alone until the next crawl
HOPELESS = 3  # requests in a row that failed at every try, after which we try only once


class Unavailable(JobError):
    """The site gave no answer that says anything about the address."""

    def __init__(self, message: str, code: int = 0, wait: float = 0) -> None:
        super().__init__(message)
        self.code, self.wait = code, wait


class NotSent(Unavailable):
    """The site asked for a longer pause than we can wait, or our own time is up."""


class Client:
    @unlogged()
    def __init__(self, site: Site, is_patient: bool) -> None:
        inner = {site_of(public).name: via for public, via in conf().CRAWL_VIA.items()}.get(site.name)
        self.origin = site_of(inner).origin if inner else site.origin
        self.pace = Pace(conf().CRAWL_THREADS)
        self.sent = 0
        self.pause_asked = 0.0  # by a Retry-After that was too long to wait for
        self.is_patient = is_patient
        self._deadline = inf
        self._lost_in_a_row = 0
        headers = {"User-Agent": USER_AGENT, "Accept": "text/html,*/*;q=0.5"}
        if inner:
            headers |= {"Host": site.name, "X-Forwarded-Proto": site.scheme}
        name, colon, password = (staging_password(site.name) or "").partition(":")
        self._http = httpx.Client(
            headers=headers,
            auth=(name, password) if colon else None,
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            trust_env=not inner,
        )

    @unlogged()
    def close(self) -> None:
        self._http.close()

    @contextmanager
    def hurrying(self, seconds: float) -> Iterator[None]:
        """For a few requests that may take this long together. A patient client takes its time as ever."""
        delay = self.pace.delay
        if not self.is_patient:
            self._deadline, self.pace.delay = time.monotonic() + seconds, 0
        try:
            yield
        finally:
            self._deadline, self.pace.delay = inf, delay

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    def get(
        self, path: str, headers: dict[str, str], limit: int, html_only: bool, is_broken: bool = False
    ) -> tuple[httpx.Response, bytes]:
        """An address that `is_broken` failed last time too, so its failure says nothing about the site."""
        tries = 0
        while True:
            with self.pace.turn():
                if self.pause_asked:
                    raise NotSent(f"{self.origin} asks for a pause of {self.pause_asked:,.0f} seconds.")
                try:
                    answer = self._send(path, headers, limit, html_only)
                    break
                except Unavailable as error:
                    if (is_broken and error.code != 429) or not self._prepare_retry(error, tries):
                        raise
            tries += 1
        self._lost_in_a_row = 0
        self.pace.note_good_answer()
        return answer

    def _prepare_retry(self, error: Unavailable, tries: int) -> bool:
        """Slows down, and returns whether another try is worth it."""
        may_retry = self.is_patient and self._lost_in_a_row < HOPELESS
        if error.wait > (LONGEST_WAIT if may_retry else 0):
            self.pause_asked = error.wait
            return False
        waits = RATE_LIMIT_WAITS if error.code == 429 else RETRY_WAITS
        goes_on = may_retry and tries < len(waits)
        self.pace.back_off(max(error.wait, waits[tries] if goes_on else 0))
        if goes_on and not tries and error.code in (429, 503):
            self.pace.widen_gap()
        self._lost_in_a_row += not goes_on
        return goes_on

    @unlogged()
    def _send(
        self, path: str, headers: dict[str, str], limit: int, html_only: bool
    ) -> tuple[httpx.Response, bytes]:
        url, body, start = self.origin + path, bytearray(), time.monotonic()
        if (timeout := min(TIMEOUT, self._deadline - start)) <= 0:
            raise NotSent("The time is up.")
        self.sent += 1
        try:
            with self._http.stream("GET", url, headers=headers, timeout=timeout) as response:
                if time.monotonic() > start + SLOW_ANSWER:
                    self.pace.back_off()
                if is_html(response) or response.status_code != 200 or not html_only:
                    for chunk in response.iter_bytes():
                        body += chunk
                        if len(body) > limit:
                            break
                        if time.monotonic() > start + timeout:
                            raise httpx.ReadTimeout("timed out")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unavailable(_("%(url)s cannot be fetched: %(error)s.", url=url, error=error)) from error
        if response.status_code in TRY_LATER or response.is_server_error:
            wait = seconds_asked(response.headers.get("retry-after", ""))
            answer = _("%(url)s answers %(code)s.", url=url, code=response.status_code)
            raise Unavailable(answer, response.status_code, wait)
        return response, bytes(body[:limit])


def is_html(response: httpx.Response) -> bool:
    return bool(response.headers.get("content-type", "").lower().startswith(HTML_TYPES))
