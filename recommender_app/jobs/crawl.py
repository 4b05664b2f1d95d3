from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np

from recommender_app.catalogue.addresses import Site, sites
from recommender_app.catalogue.client import Unavailable
from recommender_app.catalogue.crawler import Crawler
from recommender_app.catalogue.fetching import Fetcher, OffSite
from recommender_app.catalogue.store import adopt_unnamed_site
from recommender_app.conf import conf
from recommender_app.engine.rollup import PAGE_ROW
from recommender_app.jobs.crawl_summary import describe, describe_hold
from recommender_app.jobs.crawl_warnings import box_warnings
from recommender_app.models import Day, Hold, Page, Status, database
from recommender_app.progress import JobError, Progress, silent
from recommender_app.words import either, joined
from recommender_app.words import words as _

RECENT = timedelta(days=7)


def crawl(progress: Progress = silent, accept: bool = False, rolling: bool = False) -> str:
    """Bring the catalogue up to date. A site that fails does not keep the others from being crawled.

    `accept` applies a change that is held back. A `rolling` crawl fetches only what is due of a large site.
    """
    if not conf().SITES:
        terminal = 'There is nothing to crawl. Set RECOMMENDER = {"SITES": ["https://www.example.org"]}.'
        screen = _("There is nothing to crawl. Ask the site's programmer to put its address in SITES.")
        raise JobError(either(terminal, screen))
    adopt_unnamed_site()
    Hold.objects.exclude(site__in=sites()).delete()
    if accept:
        Hold.objects.update(is_accepted=True)
    results = [_crawl_site(site, progress, rolling) for site in sites().values()]
    summary = joined("\n", [*(text for text, _succeeded in results), *box_warnings()])
    if not all(succeeded for _text, succeeded in results):
        raise JobError(summary)
    return summary


def _crawl_site(site: Site, progress: Progress, rolling: bool) -> tuple[str, bool]:
    try:
        with Fetcher(site, is_patient=True) as fetcher:
            summary = Crawler(fetcher, progress).crawl(_most_shown() if rolling else None)
    except OffSite as error:
        return _("%(error)s The catalogue keeps its pages.", error=error), False
    except Unavailable as error:
        return _("%(error)s Is the site running? The catalogue keeps its pages.", error=error), False
    if summary.hold:
        return describe_hold(site, summary.hold), False
    pages = Page.objects.using(database()).filter(site=site.name, status=Status.PUBLIC)
    found_any = any(one.status == Status.PUBLIC for one in summary.outcomes)
    return joined("\n", describe(fetcher, summary, pages)), found_any and not summary.stopped


def _most_shown() -> Iterator[int]:
    """The ids of the pages that were tips lately, most shown first."""
    days = Day.objects.using(database()).filter(date__gte=date.today() - RECENT)
    rows = np.frombuffer(b"".join(days.values_list("pages", flat=True)), PAGE_ROW)
    shown = np.bincount(rows["page"], rows["shown"])
    yield from np.argsort(-shown, kind="stable")[: np.count_nonzero(shown)].tolist()
