"""Puts what a crawl found into words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import Count, Min, QuerySet

from recommender_app.catalogue.addresses import Site, readable
from recommender_app.catalogue.crawler import CrawlSummary
from recommender_app.catalogue.crawling.results import Result
from recommender_app.catalogue.fetching import Fetcher
from recommender_app.catalogue.hold_words import account_of
from recommender_app.models import Hold, Page, Status, Unfit
from recommender_app.progress import for_this_terminal

EXAMPLES = 2
LONGEST_EXAMPLE = 80
SHUT_OUT = {Status.PRIVATE, Status.NOINDEX, Status.ROBOTS}


def describe(fetcher: Fetcher, summary: CrawlSummary, pages: QuerySet[Page]) -> Iterator[str]:
    """`pages` are the site's public ones."""
    count, changed = pages.count(), summary.changed
    yield f"{fetcher.site.origin}: {count:,} public pages, {changed:,} addresses new or changed."
    details = [*_unfit(pages), *_others(summary), *_conduct(fetcher, summary), *summary.problems]
    yield from (f"  {line}" for line in dict.fromkeys(details))
    if summary.stopped:
        yield f"The crawl stopped early. {summary.stopped} Pages that it did not reach stay as they were."
    elif not any(one.status == Status.PUBLIC for one in summary.outcomes):
        yield "No page was found. The crawl starts at the home page and sitemap.xml of each of the SITES."
        yield from _hints(fetcher, summary.outcomes)


def describe_hold(site: Site, hold: Hold) -> str:
    waiting = "" if hold.is_passing else " It is also applied once it has lasted for a day."
    return (
        f"{site.origin}: the crawl is held back, and the catalogue keeps its pages. {account_of(hold)} "
        f"If the change is meant, accept it under Jobs in the admin, or run recommender_crawl --accept."
        f"{waiting}"
    )


def _unfit(pages: QuerySet[Page]) -> Iterator[str]:
    kinds = pages.exclude(unfit="").values_list("unfit").annotate(size=Count("pk"), example=Min("path"))
    for unfit, size, example in kinds.order_by("-size", "unfit"):
        yield f"{size:,} public but not fit to be a tip: {Unfit(unfit).label}, such as {_short(example)}"


def _others(summary: CrawlSummary) -> Iterator[str]:
    kinds = defaultdict(list)
    for one in summary.outcomes:
        kinds[one.status].append(one.address.path)
    for status, paths in sorted(kinds.items(), key=lambda kind: -len(kind[1])):
        if status is None:
            example = for_this_terminal(summary.last_failure)
            yield f"{len(paths):,} gave no answer and stay as they were, such as {example}"
        elif status != Status.PUBLIC:
            examples = for_this_terminal(" and ".join(map(_short, paths[:EXAMPLES])))
            yield f"{len(paths):,} left out: {status.label}, such as {examples}"


def _conduct(fetcher: Fetcher, summary: CrawlSummary) -> Iterator[str]:
    if summary.resting:
        yield f"{fetcher.client.sent:,} requests were sent. {summary.resting:,} addresses were not due."
    if fetcher.client.pace.slowed:
        yield "The site was slow or gave errors, so the crawl slowed down."
    if any(fetcher.lifted):
        yield "This site is in STAGING_PASSWORDS, so what shuts robots out of the whole site was ignored."


def _hints(fetcher: Fetcher, outcomes: Sequence[Result]) -> Iterator[str]:
    if any(one.to_https for one in outcomes):
        yield "The site redirects to HTTPS. Write https:// in SITES or CRAWL_VIA."
    elif any(one.status in SHUT_OUT for one in outcomes):
        if fetcher.is_staging:
            yield "Check the name and password in STAGING_PASSWORDS."
        else:
            yield "To try the app on a staging site with a password or noindex, set STAGING_PASSWORDS."


def _short(path: str) -> str:
    return "".join(filter(str.isprintable, readable(path)))[:LONGEST_EXAMPLE]
