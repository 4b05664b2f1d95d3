"""Lets pages that are gone leave after their batch, and not only at the end of a long crawl."""

from collections.abc import Callable, Sequence
from contextlib import closing

from recommender_app.catalogue.addresses import Address, home_of
from recommender_app.catalogue.crawling.judging import LEAVING
from recommender_app.catalogue.crawling.survey import Survey
from recommender_app.catalogue.store import BATCH

MOST_UNQUESTIONED = 0.05  # of the pages fetched
SAMPLE = 100


class EarlyLeaving:
    """Hands them to `check`, unless it looks as if the crawl will be held back."""

    def __init__(self, survey: Survey, check: Callable[[Sequence[Address]], None]) -> None:
        self.survey, self.check = survey, check
        self._fetched = self._gone = 0
        self._expects_hold = False

    def after_batch(self, batch: Sequence[Address]) -> None:
        pages, results = self.survey.memory.pages, self.survey.visits.results
        fetched = [results[one.key] for one in batch if one.key in pages and one.key in results]
        gone = [one.address for one in fetched if one.status in LEAVING]
        self._fetched += len(fetched)
        self._gone += len(gone)
        if gone and len(pages) > BATCH and not self.survey.visits.stopped and self._is_believable():
            self.check(gone)

    def _is_believable(self) -> bool:
        if self._gone <= MOST_UNQUESTIONED * self._fetched:
            return True
        self._expects_hold = self._expects_hold or self._is_site_in_trouble()
        if not self._expects_hold:
            self._gone = 0
        return not self._expects_hold

    def _is_site_in_trouble(self) -> bool:
        """A batch often lies in one section, so it takes a fair sample to judge the site."""
        if self.survey.visits.is_home_refused():
            return True
        sample = Survey(self.survey.visits.fetcher)
        # Keys are hashes, so the lowest lie all over the site.
        rows = sample.memory.public.order_by("key").values_list("site", "path", "key")[:SAMPLE]
        with closing(sample.visits.shelf):
            sample.visit([home_of(sample.site), *(Address(*row) for row in rows)])
        return sample.trouble_in(sample.outcomes) is not None
