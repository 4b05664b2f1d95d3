from recommender_app.catalogue.addresses import sites
from recommender_app.catalogue.crawler import DEEPEST, Crawler, CrawlSummary
from recommender_app.catalogue.fetching import Fetcher, Unavailable
from recommender_app.catalogue.store import adopt_unnamed_site
from recommender_app.conf import conf
from recommender_app.models import Status
from recommender_app.progress import JobError, Progress, for_this_terminal, silent


def crawl(progress: Progress = silent) -> str:
    """Bring the catalogue up to date. A site that fails does not keep the others from being crawled."""
    if not conf().SITES:
        raise JobError('There is nothing to crawl. Set RECOMMENDER = {"SITES": ["https://www.example.org"]}.')
    adopt_unnamed_site()
    lines, failed = [], False
    for site in sites().values():
        try:
            with Fetcher(site) as fetcher:
                summary = Crawler(fetcher, progress).crawl()
        except Unavailable as error:
            failed = True
            lines.append(f"{error} Is the site running? The catalogue keeps its pages.")
        else:
            failed |= not summary.pages
            lines += _lines(summary)
    if failed:
        raise JobError("\n".join(lines))
    return "\n".join(lines)


def _lines(summary: CrawlSummary) -> list[str]:
    lines = [f"{summary.site}: {summary.pages:,} public pages, {summary.changed:,} addresses new or changed."]
    lines += [
        f"  {count:,} left out: {status.label}"
        for status, count in summary.answers.items()
        if status != Status.PUBLIC
    ]
    if summary.failed:
        example = for_this_terminal(summary.last_failure)
        lines.append(f"  {summary.failed:,} gave no answer and stay as they were, such as {example}")
    if summary.too_deep:
        lines.append(f"  {summary.too_deep:,} not fetched: past the limit of {DEEPEST} links deep.")
    lines += [f"  {problem}" for problem in dict.fromkeys(summary.problems)]
    if not summary.pages:
        lines.append(
            "No page was found. The crawl starts at the home page and sitemap.xml of each of the SITES."
        )
    return lines
