"""Settles which addresses stand for another page."""

from collections import defaultdict
from collections.abc import Container, Mapping

from recommender_app.catalogue.addresses import stem_of
from recommender_app.catalogue.crawling.memory import Known
from recommender_app.catalogue.crawling.results import Result
from recommender_app.models import Status

LONGEST_CHAIN = 30


def settled(
    results: Mapping[int, Result], known: Mapping[int, Known], listed: Container[int]
) -> dict[int, Result]:
    """The same results, in which every target is a public page."""
    outcomes = dict(results)
    # A canonical link that leads to no public page is a mistake, and its own page stands.
    for key, result in results.items():
        if result.status == Status.DUPLICATE and _followed(result, results, known).target is None:
            outcomes[key] = result._replace(status=Status.PUBLIC, target=None)
    outcomes.update(_twins(outcomes, known, listed))
    return outcomes | {key: _followed(one, outcomes, known) for key, one in outcomes.items() if one.target}


def _followed(start: Result, results: Mapping[int, Result], known: Mapping[int, Known]) -> Result:
    step, for_good = start, True
    for _ in range(LONGEST_CHAIN):
        if not (target := step.target):
            break
        for_good &= step.for_good
        step = results.get(target.key) or Result(target, None)
        if step.status == Status.PUBLIC or (step.status is None and target.key in known):
            return start._replace(target=target, for_good=for_good)
    if step.status is None:  # where it leads gave no answer, so it tells us nothing either
        return Result(start.address, None)
    is_login = step.status == Status.PRIVATE
    return start._replace(status=Status.PRIVATE if is_login else Status.LEADS_AWAY, target=None)


def _twins(
    results: Mapping[int, Result], known: Mapping[int, Known], listed: Container[int]
) -> dict[int, Result]:
    """Of the spellings of one address that show the same content, all but one become aliases."""

    def rank(result: Result) -> tuple[bool, bool, bool, int, str]:
        # A page keeps the address that it has, so that its tips do not change from crawl to crawl.
        _, path, key = result.address
        is_tidy = path.endswith("/") and "//" not in path
        return key not in known, key not in listed, not is_tidy, len(path), path

    alike = defaultdict(list)
    for result in results.values():
        if result.status == Status.PUBLIC and result.look:
            alike[stem_of(result.address.path), result.look.fingerprint].append(result)
    twins = {}
    for group in alike.values():
        main, *others = sorted(group, key=rank) if len(group) > 1 else group
        for other in others:
            twins[other.address.key] = other._replace(status=Status.DUPLICATE, target=main.address)
    return twins
