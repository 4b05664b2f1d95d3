"""Writes one request in the manner of each server."""

import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from urllib.parse import quote

from recommender_app.models import View
from tests.helpers import BROWSER

START = datetime(2026, 10, 14, 12, tzinfo=UTC)
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
PAGES = ["/a/", "/b/", "/c/", "/d/", "/caf%C3%A9/"]
IIS_FIELDS = (
    "#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) cs-host sc-status"
)
CLOUDFRONT_FIELDS = (
    "#Fields: date time x-edge-location c-ip cs-method cs(Host) cs-uri-stem sc-status cs(User-Agent) "
    "cs-uri-query x-host-header x-forwarded-for"
)


@dataclass(frozen=True)
class Hit:
    second: float = 0
    url: str = "/a/"
    address: str = "192.0.2.1"
    agent: str = BROWSER
    status: int = 200
    method: str = "GET"
    host: str = "example.org"
    forwarded: str = "-"
    offset: float = 2

    @property
    def utc(self):
        return START + timedelta(seconds=self.second)

    @property
    def local(self):
        return self.utc.astimezone(timezone(timedelta(hours=self.offset)))

    @property
    def stamp(self):
        return self.local.strftime(f"%d/{MONTHS[self.local.month - 1]}/%Y:%H:%M:%S %z")


def common(hit):
    return f'{hit.address} - - [{hit.stamp}] "{hit.method} {hit.url} HTTP/1.1" {hit.status} 512'


def combined(hit):
    return f'{common(hit)} "-" {json.dumps(hit.agent)}'


def vhost(hit):
    return f"{hit.host}:443 {combined(hit)}"


def nginx_main(hit):
    return f'{combined(hit)} "{hit.forwarded}"'


def traefik_text(hit):
    return f'{combined(hit)} 42 "web@docker" "http://10.0.0.5:8000" 3ms'


def iis(hit):
    path, _, query = hit.url.partition("?")
    asked = f"{hit.method} {path} {query or '-'} {hit.address} {hit.agent.replace(' ', '+')}"
    return f"{hit.utc:%Y-%m-%d %H:%M:%S} 10.0.0.5 {asked} {hit.host} {hit.status}"


def cloudfront(hit):
    path, _, query = hit.url.partition("?")
    cells = [
        hit.utc.strftime("%Y-%m-%d\t%H:%M:%S"),
        "AMS1-C1",
        hit.address,
        hit.method,
        "d111.cloudfront.net",
    ]
    cells += [quote(path), hit.status, quote(hit.agent, "/();,:+"), query or "-", hit.host, hit.forwarded]
    return "\t".join(map(str, cells))


def nginx_json(hit):
    record = {"time_iso8601": hit.local.isoformat(), "remote_addr": hit.address, "status": str(hit.status)}
    asked = {"request": f"{hit.method} {hit.url} HTTP/2.0", "host": hit.host, "http_user_agent": hit.agent}
    return json.dumps(record | asked | {"http_x_forwarded_for": hit.forwarded})


def caddy(hit, **headers):
    headers = {"User-Agent": [hit.agent], "X-Forwarded-For": [hit.forwarded], **headers}
    request = {"remote_ip": hit.address, "method": hit.method, "host": hit.host, "uri": hit.url}
    record = {
        "ts": hit.utc.timestamp() + 0.25,
        "request": request | {"headers": headers},
        "status": hit.status,
    }
    return json.dumps(record, separators=",:")


def traefik(hit):
    record = {"ClientHost": hit.address, "DownstreamStatus": hit.status, "RequestHost": hit.host}
    asked = {"RequestMethod": hit.method, "RequestPath": hit.url, "request_User-Agent": hit.agent}
    times = {"StartUTC": f"{hit.utc:%Y-%m-%dT%H:%M:%S}.123456789Z", "time": "2001-01-01T00:00:00Z"}
    return json.dumps(record | asked | times | {"request_X-Forwarded-For": hit.forwarded})


WITH_HOST = [vhost, iis, cloudfront, nginx_json, caddy, traefik]
WITH_AGENT = [combined, nginx_main, traefik_text, *WITH_HOST]
HEADERS = {iis: f"#Version: 1.0\n{IIS_FIELDS}\n", cloudfront: f"#Version: 1.0\n{CLOUDFRONT_FIELDS}\n"}


def log(hits, style=combined):
    return HEADERS.get(style, "") + "".join(style(hit) + "\n" for hit in hits)


def stored_sessions():
    """Each session as pairs of a second and a path."""
    sessions = defaultdict(list)
    for session, time, path in View.objects.order_by("time").values_list("session", "time", "page__path"):
        sessions[session].append((time // 1000 - int(START.timestamp()), path))
    return sorted(sessions.values())


def traffic(dice, visitors, seconds):
    """Hits in order of time, and the sessions that they make."""
    hits, sessions = [], []
    for visitor in range(visitors):
        address = dice.choice([f"198.51.100.{visitor}", f"2001:db8::{visitor:x}"])
        agent = BROWSER + dice.choice(["", ' "x"', " \\", " [a] {b}, c"])
        second, session = dice.randrange(seconds), []
        for _ in range(dice.randint(1, 6)):
            session.append((second := second + dice.randint(1, seconds // 4), dice.choice(PAGES)))
            url = session[-1][1] + dice.choice(["", "?utm_source=a&b=c"])
            hits.append(
                Hit(second, url, address, agent, dice.choice([200, 304]), offset=dice.choice([-3.5, 2]))
            )
        sessions.append(session)
    return sorted(hits, key=lambda hit: hit.second), sorted(sessions)
