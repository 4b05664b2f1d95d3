"""Answers "why is this not a tip?" for any address, from what the crawl has noted. It stores nothing."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from recommender_app.catalogue.addresses import MEDIA, Address, is_excluded, parse, readable, sites
from recommender_app.conf import conf
from recommender_app.models import Fetch, Hold, Page, Status, database
from recommender_app.reports.pages import PageFacts

LONGEST_ALIAS_CHAIN = 30


class Explanation(NamedTuple):
    text: str
    page: Page | None = None  # the one that the address is or stands for


def looks_like_address(text: str) -> bool:
    return text.strip().lower().startswith(("/", "http://", "https://", "www.", *filter(None, sites())))


def explain(pasted: str) -> Explanation:
    address = _address(pasted.strip())
    if address is None:
        names = ", ".join(filter(None, sites()))
        if pasted.strip().startswith("/") or not names:
            return _not_a_tip(_("it is no address that a page can have"))
        return _not_a_tip(_("it is not on your site (%s)") % names)
    page = Page.objects.using(database()).filter(site=address.site, key=address.key).first()
    if page and page.alias_of:
        return _of_alias(page)
    if page and page.status == Status.PUBLIC:
        return Explanation(explain_page(page, PageFacts()), page)
    if page and page.withdrawn:
        return _not_a_tip(_("blocked"), page)
    return _not_a_tip(_why_no_page(address, page), page)


def _address(pasted: str) -> Address | None:
    if pasted.startswith("/") or "://" in pasted:
        return parse(pasted)
    return parse(f"https://{pasted}")  # as a browser shows it


def _not_a_tip(reason: str, page: Page | None = None) -> Explanation:
    return Explanation(_("This address is not a tip: %s.") % reason, page if page and page.path else None)


def _of_alias(alias: Page) -> Explanation:
    page = alias
    for _step in range(LONGEST_ALIAS_CHAIN):
        page = page.alias_of or page
    words = {"reason": alias.get_status_display(), "page": readable(page.path)}
    text = _("This address is not a tip itself: %(reason)s. It counts as %(page)s.") % words
    return Explanation(f"{text} {explain_page(page, PageFacts())}", page)


def explain_page(page: Page, facts: PageFacts) -> str:
    if reason := facts.why_no_tip(page):
        return _("This page is not a tip: %(reason)s.") % {"reason": reason}
    return facts.limit_on(page) or _(
        "This page can be a tip. It is shown where it is among the best, but not on pages that link to it."
    )


def _why_no_page(address: Address, page: Page | None) -> str:
    if is_excluded(address.path):
        return str(Status.EXCLUDED.label)
    if not address.path.startswith(root := sites()[address.site].root):
        return _("it lies outside %s, the part of the site that is crawled") % root
    fetches = Fetch.objects.using(database()).filter(site=address.site)
    # The crawl keeps only a hash of an address that is not public.
    found = fetches.filter(key=address.key).values_list("status", flat=True).first()
    if found == "":
        return _("the site gave no answer when the crawl asked for it")
    if found and found != Status.PUBLIC:
        return str(Status(found).label)
    if page and page.status != Status.UNSEEN:
        return page.get_status_display()
    if MEDIA.search(address.path):
        return str(Status.NOT_HTML.label)
    if not conf().SITES:
        return _("it is not in the pages file")
    if Hold.objects.using(database()).filter(site=address.site).exists():
        return _("the last crawl is held back, so it has added no pages. Look under Jobs")
    if not fetches.exists():
        return _("the site has not been crawled yet")
    return _(
        "the crawl has not reached it. Put it in the sitemap, or link to it from a public page without "
        "“nofollow”, and crawl again"
    )
