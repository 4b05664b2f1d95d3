"""Holds a crawl back until an editor accepts it or its cause has lasted."""

import time
from contextlib import closing
from datetime import timedelta
from math import isclose

from django.utils import timezone

from recommender_app.catalogue.addresses import parse
from recommender_app.catalogue.crawling.judging import Trouble
from recommender_app.catalogue.crawling.survey import Survey
from recommender_app.catalogue.fetching import Fetcher
from recommender_app.models import Harm, Hold, database

LASTING = timedelta(hours=23)  # under a day, so that a nightly crawl applies it the next night


class Holds:
    def __init__(self, site: str) -> None:
        self.site = site
        self._rows = Hold.objects.using(database()).filter(site=site)

    def may_end(self) -> bool:
        hold = self._rows.first()
        return hold is not None and _is_over(hold)

    def last_crawl(self) -> float | None:
        return self._rows.values_list("last_crawl", flat=True).first()

    def hold(self, trouble: Trouble, is_complete: bool) -> Hold | None:
        """None if the change may be applied, which takes a crawl that has seen all of it.

        What was accepted, or has lasted, is one change. Another bad moment is held back in its turn.
        """
        same = self._rows.filter(harm=trouble.harm, is_passing=trouble.is_passing).first()
        if same and is_complete and _is_over(same):
            return None
        values = {
            "harm": trouble.harm,
            "is_passing": trouble.is_passing,
            "last_crawl": time.time(),
            "pages": trouble.pages,
            "out_of": trouble.out_of,
            "example": trouble.example.address.path,
            "target": trouble.example.target.path if trouble.example.target else "",
        }
        if not same:
            values |= {"since": timezone.now(), "is_accepted": False}
        return Hold.objects.update_or_create(site=self.site, defaults=values)[0]

    def lift(self) -> None:
        self._rows.delete()


def lift_if_passed(hold: Hold, fetcher: Fetcher) -> None:
    """A nightly crawl may meet the same maintenance every night. Only a fetch by day can tell."""
    if not (example := parse(hold.example, hold.site)):
        return
    fetcher.read_robots()
    survey = Survey(fetcher)
    with closing(survey.visits.shelf):
        survey.visit([example])
    if survey.is_well(example.key) and (hold.harm != Harm.REPLACED or _looks_as_before(survey, example.key)):
        Hold.objects.filter(pk=hold.pk, last_crawl=hold.last_crawl).delete()


def _looks_as_before(survey: Survey, key: int) -> bool:
    record, now = survey.memory.records.get(key), survey.outcomes[key].look
    if not record or not now:
        return False
    return now.title == record.look.title and isclose(now.text_length, record.look.text_length, rel_tol=0.1)


def _is_over(hold: Hold) -> bool:
    # Pages that answer well now and then are public, however long that goes on.
    return hold.is_accepted or (not hold.is_passing and timezone.now() - hold.since >= LASTING)
