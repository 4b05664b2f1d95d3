"""Pages that the site hands in for the current visitor."""

from collections.abc import Iterable
from itertools import islice
from urllib.parse import unquote

from django.http import HttpRequest

from recommender_app.catalogue.addresses import hash63
from recommender_app.runtime.worker import worker
from recommender_app.serving.visits import address_of
from recommender_app.signing import seal, unseal
from recommender_app.tracking.trail import MOST_HANDED

ATTRIBUTE = "_kijkook_suggested"
PURPOSE = "handed 1"
MOST_READ = 100


def suggest(request: HttpRequest, urls: Iterable[str]) -> None:
    """Hand in pages, best first, as tips for this visitor's next views. The response needs the tag."""
    if isinstance(urls, str):
        raise TypeError("suggest() takes a list of addresses, not one address.")
    setattr(request, ATTRIBUTE, [*getattr(request, ATTRIBUTE, ()), *map(str, islice(urls, MOST_READ))])


def handed_ids(request: HttpRequest) -> list[int]:
    if not (urls := getattr(request, ATTRIBUTE, None)) or not (snapshot := worker().live.snapshot):
        return []
    found = filter(None, (snapshot.find(address_of(request, url)) for url in urls))
    return list(dict.fromkeys(map(abs, found)))[:MOST_HANDED]


def handed_token(request: HttpRequest) -> str:
    """It holds only at its own address, so that a cached fragment cannot carry it to another search."""
    ids = handed_ids(request)
    return seal(PURPOSE, _prefix(request.get_full_path()) + ",".join(map(str, ids)).encode()) if ids else ""


def ids_in(token: str, url: str) -> list[int]:
    payload, prefix = unseal(PURPOSE, token) or b"", _prefix(url)
    return list(map(int, payload.removeprefix(prefix).split(b","))) if payload.startswith(prefix) else []


def _prefix(url: str) -> bytes:
    return b"%d:" % hash63(unquote(url))
