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
from recommender_app.words import either, joined
from recommender_app.words import words as _

EXAMPLES = 2
LONGEST_EXAMPLE = 80
SHUT_OUT = {Status.PRIVATE, Status.NOINDEX, Status.ROBOTS}


def describe(fetcher: Fetcher, summary: CrawlSummary, pages: QuerySet[Page]) -> Iterator[str]:
    """`pages` are the site's public ones."""
    counts = {"site": fetcher.site.origin, "pages": pages.count(), "changed": summary.changed}
    yield _("%(site)s: %(pages)s public pages, %(changed)s addresses new or changed.", **counts)
    details = [*_unfit(pages), *_others(summary), *_conduct(fetcher, summary), *summary.problems]
    yield from (joined("", ["  ", line]) for line in dict.fromkeys(details))
    if summary.stopped:
        yield _(
            "The crawl stopped early. %(why)s Pages that it did not reach stay as they were.",
            why=summary.stopped,
        )
    elif not any(one.status == Status.PUBLIC for one in summary.outcomes):
        yield _("No page was found. The crawl starts at the home page and sitemap.xml of each of the SITES.")
        yield from _hints(fetcher, summary.outcomes)


def describe_hold(site: Site, hold: Hold) -> str:
    held = _("%(site)s: the crawl is held back, and the catalogue keeps its pages.", site=site.origin)
    advice = either(
        "If the change is meant, accept it under Jobs in the admin, or run recommender_crawl --accept.",
        _("If the change is meant, accept it on the overview."),
    )
    waiting = [] if hold.is_passing else [_("It is also applied once it has lasted for a day.")]
    return joined(" ", [held, account_of(hold), advice, *waiting])


def _unfit(pages: QuerySet[Page]) -> Iterator[str]:
    kinds = pages.exclude(unfit="").values_list("unfit").annotate(size=Count("pk"), example=Min("path"))
    for unfit, size, example in kinds.order_by("-size", "unfit"):
        yield _(
            "%(pages)s public but not fit to be a tip: %(reason)s, such as %(example)s",
            pages=size,
            reason=Unfit(unfit).label,
            example=_short(example),
        )


def _others(summary: CrawlSummary) -> Iterator[str]:
    kinds = defaultdict(list)
    for one in summary.outcomes:
        kinds[one.status].append(one.address.path)
    for status, paths in sorted(kinds.items(), key=lambda kind: -len(kind[1])):
        if status is None:
            failed = _("%(pages)s gave no answer and stay as they were", pages=len(paths))
            yield _with_example(failed, summary.last_failure)
        elif status != Status.PUBLIC:
            left_out = _("%(pages)s left out: %(reason)s", pages=len(paths), reason=status.label)
            yield _with_example(left_out, " and ".join(map(_short, paths[:EXAMPLES])))


def _with_example(line: str, example: str) -> str:
    return either(f"{line}, such as {for_this_terminal(example)}", line)


def _conduct(fetcher: Fetcher, summary: CrawlSummary) -> Iterator[str]:
    if summary.resting:
        yield _(
            "%(sent)s requests were sent. %(resting)s addresses were not due.",
            sent=fetcher.client.sent,
            resting=summary.resting,
        )
    if fetcher.client.pace.slowed:
        yield _("The site was slow or gave errors, so the crawl slowed down.")
    if any(fetcher.lifted):
        yield _("This site is in STAGING_PASSWORDS, so what shuts robots out of the whole site was ignored.")


def _hints(fetcher: Fetcher, outcomes: Sequence[Result]) -> Iterator[str]:
    if any(one.to_https for one in outcomes):
        yield _("The site redirects to HTTPS. Write https:// in SITES or CRAWL_VIA.")
    elif any(one.status in SHUT_OUT for one in outcomes):
        if fetcher.is_staging:
            yield _("Check the name and password in STAGING_PASSWORDS.")
        else:
            yield _("To try the app on a staging site with a password or noindex, set STAGING_PASSWORDS.")


def _short(path: str) -> str:
    return "".join(filter(str.isprintable, readable(path)))[:LONGEST_EXAMPLE]
