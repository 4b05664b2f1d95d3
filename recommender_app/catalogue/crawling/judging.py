"""Tells a bad moment of the whole site from pages that really went."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from operator import attrgetter
from typing import NamedTuple

from recommender_app.catalogue.addresses import Address, folders_of, stem_of
from recommender_app.catalogue.crawling.memory import Memory
from recommender_app.catalogue.crawling.results import Look, Result
from recommender_app.catalogue.store import LONGEST_SHELL_TEXT
from recommender_app.models import Harm, Status

FEW = 4  # so many pages may go at once from even the smallest site, as long as another stays
MUCH = 1 / 3  # of the pages
LARGEST_SECTION = 0.8  # of the site. A larger one may only go at once by going private
EMPTIED = 0.25  # of its text is what a page has left
SHORTEST_TO_EMPTY, LONGEST_NOTICE = 200, 2000  # characters


GOING_PRIVATE = {Harm.PRIVATE, Harm.NOINDEX, Harm.ROBOTS}
STANDING_IN = {Harm.DIVERTED, Harm.REPLACED}
LEAVING = {Status(harm.value): harm for harm in Harm if harm.value in Status.values}


class Trouble(NamedTuple):
    harm: Harm  # the commonest
    pages: int
    out_of: int
    example: Result
    is_passing: bool = False  # whether the site answered otherwise when it was asked again


def harms_in(outcomes: Mapping[int, Result], memory: Memory) -> dict[int, Harm]:
    """By key, for the pages of the catalogue that these outcomes would take away or wreck."""
    ours = {key: outcome for key, outcome in outcomes.items() if key in memory.pages}
    moved = {
        key: one
        for key, one in ours.items()
        if one.target and stem_of(one.target.path) != stem_of(one.address.path)
    }
    arrivals = Counter(one.target for one in moved.values())
    harms = dict.fromkeys(_replaced(ours, memory), Harm.REPLACED)
    for key, one in ours.items():
        if one.status in LEAVING:
            harms[key] = Harm.HTTPS if one.to_https else LEAVING[one.status]
        elif key in moved and not one.for_good:
            harms[key] = Harm.DIVERTED
        elif key in moved and arrivals[one.target] > 1:
            harms[key] = Harm.MERGED
    return harms


def trouble_in(
    pages: Collection[Address], harms: Mapping[int, Harm], outcomes: Mapping[int, Result], root: str
) -> Trouble | None:
    """Whether the harm to these pages is too much to believe. They are the site, or a sample of it."""
    harmed = [page for page in pages if page.key in harms]
    if not harmed:
        return None
    if len(harmed) < len(pages):
        section = _section_that_left(pages, harms, root)
        rest = [page for page in harmed if page.key not in section]
        is_much = len(rest) > max(FEW, MUCH * (len(pages) - len(section)))
        # However small the site, most of its pages do not become one.
        as_one = Counter(outcomes[page.key].target for page in rest if harms[page.key] in STANDING_IN)
        if not is_much and max(as_one.values(), default=0) <= max(len(pages) / 2, 1):
            return None
    return trouble_of({page.key: harms[page.key] for page in harmed}, outcomes, len(pages))


def trouble_of(harms: Mapping[int, Harm], outcomes: Mapping[int, Result], out_of: int) -> Trouble:
    # Pages are often unlinked only because of what befell the others.
    counts = Counter(harm for harm in harms.values() if harm != Harm.UNLINKED)
    is_own_cause = counts.total() < len(harms) / 10
    harm = Harm.UNLINKED if is_own_cause else counts.most_common(1)[0][0]
    keys = [key for key in harms if harms[key] == harm]
    return Trouble(harm, len(keys), out_of, outcomes[keys[-1]])


def _section_that_left(pages: Collection[Address], harms: Mapping[int, Harm], root: str) -> set[int]:
    """The keys in the largest folder that has lost all its pages, or all but its front and a tenth."""
    folders = defaultdict(list)
    for page in pages:
        for folder in folders_of(page.path, root):
            folders[folder].append(page.key)
    for keys in sorted(folders.values(), key=len, reverse=True):
        lost = [harms[key] for key in keys if harms.get(key, Harm.REPLACED) != Harm.REPLACED]
        is_lost = len(lost) >= max(0.9 * len(keys) - 1, 2)
        is_private = sum(harm in GOING_PRIVATE for harm in lost) > len(lost) / 2
        if is_lost and (is_private or len(keys) <= LARGEST_SECTION * len(pages)):
            return set(keys)
    return set()


def _replaced(outcomes: Mapping[int, Result], memory: Memory) -> set[int]:
    """Pages that differed and are now alike, or that have lost most of their text."""
    changes = {}
    for key, one in outcomes.items():
        page, record = memory.pages[key], memory.records.get(key)
        if one.status != Status.PUBLIC or one.reading is None or not one.look:
            continue
        if page.imported and one.look.text_length <= LONGEST_SHELL_TEXT:
            continue  # an app's empty shell, which replaces nothing
        # Of a page that no crawl has recorded, we only know whether its title differed from another's.
        before = record.look if record and record.look.fingerprint else Look(0, page.title, 0)
        if before.fingerprint != one.look.fingerprint:
            changes[key] = before, one.look
    emptied = {
        key
        for key, (before, now) in changes.items()
        if before.text_length >= SHORTEST_TO_EMPTY and now.text_length < EMPTIED * before.text_length
    }
    short = {key: looks for key, looks in changes.items() if 0 < looks[1].text_length <= LONGEST_NOTICE}
    return emptied.union(
        _became_alike(changes, attrgetter("fingerprint")),
        _became_alike(changes, attrgetter("title")),
        _became_alike(short, attrgetter("text_length")),
    )


def _became_alike(changes: Mapping[int, tuple[Look, Look]], part: Callable[[Look], int]) -> list[int]:
    groups = defaultdict(list)
    for key, (before, now) in changes.items():
        if part(before) != part(now):
            groups[part(now)].append(key)
    largest = max(groups.values(), key=len, default=[])
    return largest if len({part(changes[key][0]) for key in largest}) > 1 else []
