"""Further fetches that show whether what a survey found is true of its pages, or of a bad moment."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

from recommender_app.catalogue.addresses import Address, folders_of, home_of
from recommender_app.catalogue.crawling.judging import FEW, Trouble, trouble_of
from recommender_app.catalogue.crawling.survey import Survey
from recommender_app.models import Harm, Status

PROBES = 3  # pages that stand for a folder or for the site
MOST_FOLDERS = 50
WITNESS_SECONDS = 2.0  # of the 5 in which a page that is gone must leave


def follow_up_sections(survey: Survey) -> None:
    """Where not every page was fetched, one that went may be the first sign that its section did."""
    pages, visits = survey.memory.pages, survey.visits
    paths = (pages[key].address.path for key in survey.harms)
    folders = Counter(folder for path in paths for folder in folders_of(path, survey.site.root))
    for folder, _ in folders.most_common(MOST_FOLDERS):
        inside = sorted(key for key, page in pages.items() if page.address.path.startswith(folder))
        resting = [pages[key].address for key in inside if key not in visits.results]
        visits.visit(resting[:PROBES])
        probed = [visits.results.get(address.key) for address in resting[:PROBES]]
        if all(one and one.status not in (None, Status.PUBLIC) for one in probed):
            visits.visit(resting[PROBES:])
    survey.visit([])


def passing_trouble(survey: Survey) -> Trouble | None:
    """Asks for some pages again. A bad moment that began or ended during the crawl shows up then."""
    harms, outcomes = survey.harms, survey.outcomes
    well = _spread([one.address for key, one in outcomes.items() if survey.is_well(key)], PROBES)
    lost = [one.address for key, one in outcomes.items() if harms.get(key, Harm.UNLINKED) != Harm.UNLINKED]
    asked = _spread(lost, FEW)
    survey.visit([*well, *asked])
    has_turned = sum(not survey.is_well(address.key) for address in well) > len(well) / 2
    has_healed = any(survey.is_well(address.key) for address in asked)
    if has_healed and survey.unlinked:  # what healed may be what links to them
        survey.unlinked = set()
        survey.visit([])
    # If all were asked again, their new answers simply count.
    if not has_turned and not (has_healed and len(lost) > len(asked)):
        return None
    return trouble_of(harms, outcomes, len(survey.memory.pages))._replace(is_passing=True)


def is_site_well(survey: Survey) -> bool:
    """For a check of a few pages: fetches a few others, and judges them as a crawl would."""
    with survey.visits.fetcher.client.hurrying(WITNESS_SECONDS):
        return _do_witnesses_agree(survey)


def _do_witnesses_agree(survey: Survey) -> bool:
    suspects = [survey.outcomes[key].address for key in survey.harms]
    witnesses = _witnesses(survey, suspects[0].path if suspects else "")
    survey.visit(witnesses[:2])
    if not all(survey.is_well(address.key) for address in witnesses[:2]):
        survey.visit(witnesses[2:])
    if witnesses and not any(survey.status_of(address.key) for address in witnesses):
        # A site that fails is having a bad moment. One that is only slow must not keep a private page in.
        return survey.visits.fetcher.client.is_out_of_time
    if _is_only_home_left(survey):
        return False
    # The suspects are no fair sample of the site, so they count as one.
    if survey.trouble_in(survey.outcomes.keys() - {address.key for address in suspects[1:]}):
        return False
    # The bad moment may have ended just before the others were fetched.
    survey.visit(suspects[:1])
    return len(suspects) <= 1 or not survey.is_well(suspects[0].key)


def _is_only_home_left(survey: Survey) -> bool:
    """Whether pages of several sections were fetched, and all of them are harmed."""
    site, pages = survey.site, survey.memory.pages
    answered = [key for key in pages if key != home_of(site).key and survey.status_of(key)]
    sections = {tuple(folders_of(pages[key].address.path, site.root)[:1]) for key in answered}
    return len(answered) > FEW and len(sections) > 1 and all(key in survey.harms for key in answered)


def _witnesses(survey: Survey, path: str) -> list[Address]:
    """The home page, a few from outside this path's section where there are any, and one from inside."""
    home, folders = home_of(survey.site).key, folders_of(path, survey.site.root)
    pages = survey.memory.public.exclude(key__in=survey.outcomes).values_list("site", "path", "key")
    found, others = list(pages.filter(key=home)), pages.exclude(key=home).order_by("key")
    for candidates in [*(others.exclude(path__startswith=folder) for folder in folders[:2]), others]:
        if len(found) <= FEW:
            found = list(dict.fromkeys([*found, *candidates[: FEW + 1]]))
    inside = others.filter(path__startswith=folders[0])[:1] if folders else []
    return [Address(*row) for row in dict.fromkeys([*found[: FEW + 1], *inside])]


def _spread(addresses: Sequence[Address], count: int) -> Sequence[Address]:
    """Up to `count`, evenly from first to last."""
    return addresses[:: max(ceil(len(addresses) / count), 1)]
