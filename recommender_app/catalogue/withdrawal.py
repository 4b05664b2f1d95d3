"""Keeping a page out of every box, whatever the crawl finds."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from recommender_app.catalogue.addresses import Address, address_or_error
from recommender_app.catalogue.objects import Addressable, url_of
from recommender_app.catalogue.store import adopt_unnamed_site, reserve
from recommender_app.models import Page, publish_change


def withdraw(url: Addressable) -> None:
    """Stop showing this page as a tip, until `restore`. It need not have been crawled yet."""
    set_withdrawn_at([address_or_error(url_of(url))], True)


def restore(url: Addressable) -> None:
    """Undo `withdraw`."""
    set_withdrawn_at([address_or_error(url_of(url))], False)


def set_withdrawn_at(addresses: Sequence[Address], withdrawn: bool) -> None:
    adopt_unnamed_site()
    with publish_change():
        if withdrawn:
            reserve(addresses)
        for site in {address.site for address in addresses}:
            keys = [address.key for address in addresses if address.site == site]
            set_withdrawn(Page.objects.filter(site=site, key__in=keys), withdrawn)


def set_withdrawn(pages: QuerySet[Page], withdrawn: bool) -> None:
    with publish_change():
        # A page that redirects for now will be back, so it shares nothing with where it leads.
        rows = pages.values_list("pk", "path", "alias_of", "alias_for_now")
        ids = [pk if path and for_now else alias_of or pk for pk, path, alias_of, for_now in rows]
        # An alias that becomes a page again must be as withdrawn as the page that it stood for.
        aliases = Q(alias_of__in=ids) & (Q(alias_for_now=False) | Q(path=""))
        Page.objects.filter(Q(pk__in=ids) | aliases).update(withdrawn=withdrawn)
