"""Which of the SITES a logged host stands for."""

import re
from urllib.parse import urlsplit

from recommender_app.catalogue.addresses import first_site, site_of, sites
from recommender_app.conf import cached_per_settings, conf

# What a proxy or a CDN calls the server behind it: a bare word, an IP address, or a name of its own.
INNER_NAME = re.compile(r"[^.]*|[\d.]+|.*\.(local|localdomain|internal|lan|svc|cloudfront\.net)")


@cached_per_settings(4096)
def site_for(host: str | None) -> str | None:
    """None for someone else's host. A line that names no host is the first site's."""
    if not host or not conf().SITES:
        return first_site()
    inner = {urlsplit(via).netloc.lower(): site_of(site).name for site, via in conf().CRAWL_VIA.items()}
    known = inner | {name: name for name in sites()}
    for spelling in (str.lower, _without_port, _without_www):
        matches = {site for name, site in known.items() if spelling(name) == spelling(host)}
        if len(matches) == 1:
            return matches.pop()
    return first_site() if len(sites()) == 1 and INNER_NAME.fullmatch(_without_port(host)) else None


def _without_port(host: str) -> str:
    return re.sub(r"\.?(:\d+)?$", "", host.lower())


def _without_www(host: str) -> str:
    return _without_port(host).removeprefix("www.")
