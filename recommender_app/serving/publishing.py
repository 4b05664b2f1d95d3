"""What a CMS calls when pages come and go."""

from collections.abc import Iterable
from itertools import groupby

from django.db.models import Q

from recommender_app.catalogue import store
from recommender_app.catalogue.addresses import Address, address_or_error
from recommender_app.catalogue.objects import Addressable, url_of
from recommender_app.models import Page, Status, database
from recommender_app.runtime.rechecks import fetch_now
from recommender_app.runtime.worker import worker


def refresh(urls: Iterable[Addressable]) -> None:
    """Fetch these addresses as the crawl would, and add, update or drop their pages.

    In a web worker this happens in the background, within seconds. Elsewhere the call waits for it.
    """
    if worker().is_running or worker().is_manual:
        worker().rechecks.expect(_addresses(urls))
    else:
        fetch_now(_addresses(urls))


def forget(urls: Iterable[Addressable], below: bool = False) -> None:
    """Drop these pages now, with their titles and texts, and with `below` all pages under them too.

    Unlike `withdraw`, this lasts only until a crawl or `refresh` finds a page public again.
    """
    store.adopt_unnamed_site()
    for site, addresses in groupby(sorted(_addresses(urls)), lambda address: address.site):
        gone = list(addresses)
        store.reserve(gone)  # or a fetch that is under way could still add one
        if below:
            gone += [found for top in _topmost(gone) for found in _below(top)]
        store.save(site, [store.Finding(address, Status.NOT_FOUND) for address in dict.fromkeys(gone)])


def _addresses(urls: Iterable[Addressable]) -> list[Address]:
    if isinstance(urls, str):
        raise TypeError("Give a list of addresses, not one address.")
    return [address_or_error(url_of(url)) for url in urls]


def _folder(address: Address) -> str:
    return address.path.removesuffix("/") + "/"


def _topmost(ordered: list[Address]) -> list[Address]:
    tops: list[Address] = []
    for address in ordered:
        if not tops or not address.path.startswith(_folder(tops[-1])):
            tops.append(address)
    return tops


def _below(top: Address) -> list[Address]:
    under = Q(path__startswith=_folder(top)) | Q(path__startswith=f"{top.path}?")
    pages = Page.objects.using(database()).filter(under, site=top.site, status=Status.PUBLIC)
    return [Address(*row) for row in pages.values_list("site", "path", "key")]
