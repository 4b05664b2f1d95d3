"""Keeping a page out of every box, whatever the crawl finds."""

from django.db.models import Q, QuerySet

from recommender_app.catalogue.addresses import Address, parse
from recommender_app.catalogue.store import adopt_unnamed_site
from recommender_app.models import Page, Status, announcing


def withdraw(url: str) -> None:
    """Stop showing this page as a tip, until `restore`. It need not have been crawled yet."""
    address = _address(url)
    with announcing():
        Page.objects.get_or_create(site=address.site, key=address.key, defaults={"status": Status.UNSEEN})
        set_withdrawn(Page.objects.filter(site=address.site, key=address.key), True)


def restore(url: str) -> None:
    """Undo `withdraw`."""
    address = _address(url)
    set_withdrawn(Page.objects.filter(site=address.site, key=address.key), False)


def set_withdrawn(pages: QuerySet[Page], withdrawn: bool) -> None:
    with announcing():
        ids = [alias_of or page_id for page_id, alias_of in pages.values_list("pk", "alias_of")]
        # An alias that becomes a page again must be as withdrawn as the page that it stood for.
        Page.objects.filter(Q(pk__in=ids) | Q(alias_of__in=ids)).update(withdrawn=withdrawn)


def _address(url: str) -> Address:
    address = parse(url)
    if address is None:
        raise ValueError(f"{url!r} is neither a path that starts with / nor an address on one of the SITES.")
    adopt_unnamed_site()
    return address
