"""Pages that the site hands in for the current visitor."""

from collections.abc import Iterable
from itertools import islice
from urllib.parse import unquote

from django.http import HttpRequest

from recommender_app.catalogue.addresses import hash63
from recommender_app.catalogue.objects import Addressable, url_of
from recommender_app.runtime.worker import worker
from recommender_app.serving.requests import address_of
from recommender_app.signing import signer, verified
from recommender_app.tracking.trail import MOST_HANDED, join_ids, split_ids

ATTRIBUTE = "_kijkook_suggested"
PURPOSE = "handed"
MOST_READ = 100


def suggest(request: HttpRequest, urls: Iterable[Addressable]) -> None:
    """Hand in pages, best first, as tips for this visitor's next views. The response needs the tag."""
    if isinstance(urls, str):
        raise TypeError("suggest() takes a list of addresses, not one address.")
    setattr(request, ATTRIBUTE, [*getattr(request, ATTRIBUTE, ()), *map(url_of, islice(urls, MOST_READ))])


def handed_ids(request: HttpRequest) -> list[int]:
    if not (urls := getattr(request, ATTRIBUTE, None)) or not (snapshot := worker().live.latest()):
        return []
    found = filter(None, (snapshot.find(address_of(request, url)) for url in urls))
    return list(dict.fromkeys(map(abs, found)))[:MOST_HANDED]


def handed_token(request: HttpRequest) -> str:
    """It holds only at its own address, so that a cached fragment cannot carry it to another search."""
    ids = handed_ids(request)
    return signer(PURPOSE).sign(_prefix(request.get_full_path()) + join_ids(ids)) if ids else ""


def ids_in(token: str, url: str) -> list[int]:
    value, prefix = verified(PURPOSE, token), _prefix(url)
    return split_ids(value.removeprefix(prefix)) if value.startswith(prefix) else []


def _prefix(url: str) -> str:
    return f"{hash63(unquote(url))}~"
