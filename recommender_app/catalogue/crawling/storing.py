"""Stores what a survey found, once that is believed."""

import heapq
import time
from collections.abc import Collection, Iterator, Sequence

from recommender_app.catalogue import store
from recommender_app.catalogue.addresses import Address, stem_of
from recommender_app.catalogue.crawling.memory import batches
from recommender_app.catalogue.crawling.results import Look, Result
from recommender_app.catalogue.crawling.survey import Survey
from recommender_app.catalogue.reading import Reading
from recommender_app.catalogue.understanding import SiteTemplate
from recommender_app.catalogue.understanding.template import SAMPLE
from recommender_app.models import Fetch, Page, Status, database
from recommender_app.progress import Progress


def store_crawl(survey: Survey, progress: Progress) -> int:
    """Returns how many addresses are new or changed."""
    site, memory, changed = survey.site.name, survey.memory, 0
    # What a check or the site itself has told us in the meantime is left for the next crawl to record.
    meanwhile = Page.objects.using(database()).filter(site=site, version__gt=survey.since)
    overtaken = set(meanwhile.exclude(status=Status.UNSEEN).values_list("key", flat=True))
    progress("Understanding pages", 0, None)
    template = SiteTemplate.learn(site, _sample(survey))
    outcomes, now = _in_order(survey.outcomes.values()), time.time()
    for number, batch in enumerate(batches(outcomes)):
        progress("Storing pages", number * store.BATCH, len(outcomes))
        changed += _store(survey, batch, template)
        stored = memory.leads([one.address.key for one in batch if one.leads is None])
        kept = [one for one in batch if one.address.key not in overtaken and one.status != Status.UNLINKED]
        memory.write([_record(survey, one, stored.get(one.address.key, b""), now) for one in kept])
    return changed + template.save()


def store_check(survey: Survey, keys: Collection[int]) -> int:
    outcomes = _in_order([survey.outcomes[key] for key in keys if key in survey.outcomes])
    if changed := _store(survey, outcomes, SiteTemplate.load(survey.site.name)):
        # Their links may have changed too, and it takes a crawl to follow those.
        survey.memory.erase([one.address.key for one in outcomes if one.status])
    return changed


def _sample(survey: Survey) -> Iterator[Reading]:
    """The fresh readings that the template learns from, which are those with the lowest keys."""
    places = (
        (key, one.reading)
        for key, one in survey.outcomes.items()
        if one.status == Status.PUBLIC and one.reading is not None
    )
    return (survey.visits.shelf.get(place) for _, place in heapq.nsmallest(SAMPLE, places))


def _is_move(survey: Survey, alias: Result, target: Address) -> bool:
    """Whether the target is the alias's own page. Behind a temporary redirect, only its content can tell."""
    if stem_of(target.path) == stem_of(alias.address.path):
        return True
    if target.key in survey.memory.pages:
        return False
    before, now = survey.memory.records.get(alias.address.key), survey.outcomes.get(target.key)
    return alias.for_good or bool(before and now and before.look == now.look)


def _in_order(outcomes: Collection[Result]) -> list[Result]:
    """What is gone comes first, and an alias comes after its page."""
    return sorted(outcomes, key=lambda one: (one.target is not None, one.status == Status.PUBLIC))


def _store(survey: Survey, outcomes: Sequence[Result], template: SiteTemplate) -> int:
    pages, aliases = [], []
    for one in outcomes:
        if one.status == Status.PUBLIC and one.reading is not None:
            content = template.content(survey.visits.shelf.get(one.reading))
            pages.append(store.Finding(one.address, one.status, content))
        elif one.status and one.target:
            is_move = _is_move(survey, one, one.target)
            aliases.append(store.Finding(one.address, one.status, None, one.target, one.for_good, is_move))
        elif one.status and one.status not in (Status.PUBLIC, Status.LISTING):
            pages.append(store.Finding(one.address, one.status))
    return sum(store.save(survey.site.name, some, since=survey.since) for some in (pages, aliases))


def _record(survey: Survey, outcome: Result, stored_leads: bytes, now: float) -> Fetch:
    key = outcome.address.key
    status, look, failing_since = outcome.status or "", outcome.look, None
    if outcome.status in (None, Status.FAILING):
        before = survey.memory.records.get(key)
        failing_since = (before.failing_since if before else None) or now
        if before:
            status, look = status or before.status, before.look
    return Fetch(
        site=survey.site.name,
        key=key,
        status=status,
        time=now,
        failing_since=failing_since,
        lastmod=survey.listed.get(key),
        leads=stored_leads if outcome.leads is None else survey.visits.shelf.get(outcome.leads),
        **(look or Look())._asdict(),
    )
