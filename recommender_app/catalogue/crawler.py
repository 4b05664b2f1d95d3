"""Brings a site's catalogue up to date: it fetches, then judges the whole, and only then stores."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from math import inf

from recommender_app.catalogue import sitemaps
from recommender_app.catalogue.addresses import Address, hash63, home_of
from recommender_app.catalogue.crawling import storing, witnesses
from recommender_app.catalogue.crawling.holds import Holds
from recommender_app.catalogue.crawling.judging import FEW, Trouble, trouble_of
from recommender_app.catalogue.crawling.leaving import EarlyLeaving
from recommender_app.catalogue.crawling.results import Result
from recommender_app.catalogue.crawling.survey import Survey
from recommender_app.catalogue.crawling.visits import REFUSALS
from recommender_app.catalogue.crawling.walk import DEEPEST, Walk
from recommender_app.catalogue.fetching import Fetcher
from recommender_app.models import Harm, Hold, Status
from recommender_app.progress import Progress, for_this_terminal, silent
from recommender_app.words import joined
from recommender_app.words import words as _

MOST_CHECKED_WHILE_HELD = 1000
FIREWALL = _(
    "The site began to refuse the crawl on the way, so pages are missing. A firewall that limits requests is "
    "the likely cause. Let the user agent kijkook through, or put a Crawl-delay in robots.txt."
)


@dataclass
class CrawlSummary:
    outcomes: list[Result] = field(default_factory=list)
    changed: int = 0
    resting: int = 0  # addresses that were not due
    last_failure: str = ""
    hold: Hold | None = None  # why nothing was stored
    stopped: str = ""  # why the crawl did not finish
    problems: list[str] = field(default_factory=list)  # anything else that left it incomplete


class Crawler:
    """For one crawl or one check."""

    def __init__(self, fetcher: Fetcher, progress: Progress = silent) -> None:
        self.fetcher, self.progress = fetcher, progress
        self.survey = Survey(fetcher, progress)
        self.summary = CrawlSummary()

    def crawl(self, most_shown: Iterable[int] | None = None) -> CrawlSummary:
        """Visit what the sitemap and the home page lead to. With `most_shown`, only what is due."""
        survey, visits, summary = self.survey, self.survey.visits, self.summary
        holds = Holds(survey.site.name)
        must_see_all = holds.may_end()
        visits.may_give_up = not must_see_all
        visits.after_batch = EarlyLeaving(survey, self._check).after_batch
        with closing(visits.shelf):
            reached = self._explore(None if must_see_all else most_shown, holds.last_crawl())
            if trouble := self._judge():
                summary.hold = holds.hold(trouble, is_complete=must_see_all)
            if trouble and summary.hold:
                self._check_unrelated(trouble)
            else:
                self._store(reached)
                if trouble or any(map(survey.is_well, survey.outcomes)):  # an outage ends no hold
                    holds.lift()
        summary.outcomes = list(survey.outcomes.values())
        summary.resting = len(reached - survey.outcomes.keys()) if survey.rota.is_rolling else 0
        summary.last_failure, summary.stopped = visits.last_failure, visits.stopped
        return summary

    def check(self, addresses: Sequence[Address], seconds: float = inf) -> Sequence[Address]:
        """Visit only these addresses and where they redirect to, and believe them if the site is well.

        Returns those that had not had their turn after so many seconds.
        """
        survey, waiting, deadline = self.survey, deque(addresses), time.monotonic() + seconds
        self.fetcher.read_robots()
        with closing(survey.visits.shelf):
            while waiting:
                survey.visits.visit([waiting.popleft()])
                if time.monotonic() > deadline:
                    break
            survey.visit([])
            asked = set(survey.outcomes)
            if not any(map(self._is_news, survey.outcomes.values())) or witnesses.is_site_well(survey):
                asked |= {target.key for key in asked if (target := survey.outcomes[key].target)}
                self.summary.changed = storing.store_check(survey, asked)
        return list(waiting)

    def _explore(self, most_shown: Iterable[int] | None, held_at: float | None) -> set[int]:
        """Returns the keys of all that the sitemap and the home page lead to."""
        survey, pages = self.survey, self.survey.memory.pages
        self.fetcher.read_robots()
        survey.memory.recall_all()
        listed = sitemaps.listed(self.fetcher, self.summary.problems)
        survey.listed = {address.key: hash63(lastmod) for address, lastmod in listed.items()}
        if most_shown is not None:
            survey.rota.plan(survey.listed, most_shown, held_at)
        walk = Walk(survey.visits)
        walk.explore(
            [home_of(survey.site), *listed, *(one.address for one in pages.values() if one.imported)]
        )
        self.summary.problems += self._gaps(walk)
        survey.visits.visit(walk.unvisited_targets())
        # Nothing leads to these any more. Those that moved hand on their history, and the rest go.
        # But what went wrong may be just what leads to them. They are then only checked for being public.
        unreached = [pages[key].address for key in sorted(pages.keys() - walk.reached)]
        if not self.summary.problems and not survey.visits.stopped:
            survey.unlinked = {address.key for address in unreached}
        survey.visit(filter(walk.is_due, unreached))
        # A notice in place of the home page and the sitemap unlinks everything. The sample shows that.
        if survey.unlinked and survey.rota.is_rolling and not survey.trouble_in(survey.rota.turn):
            survey.visit(address for address in unreached if address.key not in survey.outcomes)
        if walk.too_deep:
            self.summary.problems.append(
                _(
                    "%(pages)s not fetched: past the limit of %(most)s links deep.",
                    pages=walk.too_deep,
                    most=DEEPEST,
                )
            )
        return walk.reached

    def _gaps(self, walk: Walk) -> Iterator[str]:
        """Why the walk may have missed pages."""
        visits = self.survey.visits
        if walk.room.is_exceeded:
            ended = _(
                "The crawl ended at CRAWL_LIMIT, %(limit)s addresses. Known pages came first. "
                "If a part of the site has endless addresses, put it in EXCLUDE.",
                limit=walk.room.limit,
            )
            yield joined(" ", [ended, for_this_terminal(f"Most lie in {walk.room.fullest_folder}")])
        if any(map(self._may_hide_pages, visits.results.values())):
            yield _("Pages that a failed address may lead to were not dropped as unlinked.")
        home = visits.results.get(home_of(self.survey.site).key)
        refusals = sum(one.status in REFUSALS for one in visits.results.values())
        if refusals > FEW and home and home.status not in REFUSALS and visits.is_home_refused():
            yield FIREWALL

    def _may_hide_pages(self, result: Result) -> bool:
        """Of another address that failed, we know where it used to lead."""
        if result.status is not None:
            return False
        record = self.survey.memory.records.get(result.address.key)
        return not record or not record.status or result.address == home_of(self.survey.site)

    def _judge(self) -> Trouble | None:
        survey = self.survey
        if not survey.harms:
            return None
        if survey.visits.has_given_up:  # the home page refuses too, so this is no section that went private
            fetched = len(survey.outcomes.keys() & survey.memory.pages.keys())
            trouble = trouble_of(survey.harms, survey.outcomes, fetched)
            return trouble._replace(is_passing=any(map(survey.is_well, survey.outcomes)))
        in_sample = survey.trouble_in(survey.outcomes if survey.visits.stopped else survey.rota.turn)
        if survey.rota.is_rolling and not in_sample:
            witnesses.follow_up_sections(survey)
        survey.visits.after_batch = lambda batch: None  # the crawl is about to be stored or held
        passing = witnesses.passing_trouble(survey)
        return passing or in_sample or survey.trouble_in(survey.memory.pages)

    def _store(self, reached: set[int]) -> None:
        memory = self.survey.memory
        self.summary.changed += storing.store_crawl(self.survey, self.progress)
        if not self.survey.visits.stopped:
            memory.erase(memory.records.keys() - reached - memory.pages.keys())

    def _check(self, addresses: Sequence[Address]) -> None:
        checker = Crawler(self.fetcher)
        checker.check(addresses)
        self.summary.changed += checker.summary.changed

    def _check_unrelated(self, trouble: Trouble) -> None:
        """A page that goes private need not wait for the end of a hold that has another cause."""
        unsure = (trouble.harm, Harm.UNLINKED, Harm.REPLACED)
        gone = [
            self.survey.outcomes[key].address for key, harm in self.survey.harms.items() if harm not in unsure
        ]
        if gone and not trouble.is_passing and len(gone) <= MOST_CHECKED_WHILE_HELD:
            self._check(gone)

    def _is_news(self, outcome: Result) -> bool:
        memory, key = self.survey.memory, outcome.address.key
        if outcome.status == Status.PUBLIC:
            return (
                key not in memory.pages
                or key not in memory.records
                or memory.records[key].look != outcome.look
            )
        return outcome.status is not None and (key in memory.pages or outcome.target is not None)
