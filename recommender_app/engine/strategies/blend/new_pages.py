"""A fair chance for new pages, which usage cannot speak for yet."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from recommender_app.engine.arrays import Floats, Ints
from recommender_app.engine.model import Model
from recommender_app.engine.strategies.base import EDITORS_CHOICES, Pick, Rules, Trail, Why

if TYPE_CHECKING:
    from recommender_app.engine.data.site import SiteData

ROUND = 4  # a new page gets a place in one or more of every four boxes
MOST_NEW_PAGES = 100
HOSTS = 20
CLOSEST_HOSTS = 5
SURE_HOSTS = 3
LEAST_LIKENESS = 0.1  # of a host, as a share of the best host's
ESTABLISHED_VIEWS = 50  # found without our box
# A new page is judged once an average tip would have had this many clicks.
CLICKS_TO_JUDGE = 10
DEVIATIONS_TO_LOSE = 2.5  # a page that is not shown cannot recover, so bad luck must seldom count against it


@dataclass(frozen=True)
class NewPages:
    """For each page, the new page that it hosts, and in how many boxes of a ROUND that is the last tip."""

    pages: Ints
    turns: Ints

    @classmethod
    def of(cls, site: "SiteData") -> Self:
        """Gives each of the newest pages a turn on the pages that are most like it.

        Its click rate decides what follows, and not its number of clicks, which only grows with showing it.
        """
        counts, size = site.counts, len(site.pages)
        pages, turns, claims = np.arange(size, dtype=np.int32), np.zeros(size, np.uint8), np.zeros(size)
        seen = counts.exposure.seen.sum(axis=1)
        expected = seen * (counts.clicks.sum() / max(seen.sum(), 1))
        is_judged = np.maximum(expected, counts.clicks) >= CLICKS_TO_JUDGE
        has_lost = is_judged & (counts.clicks < expected - DEVIATIONS_TO_LOSE * np.sqrt(expected))
        is_behind = counts.clicks < expected
        earned = np.where(is_judged & ~is_behind, ROUND, 1)
        reach = np.where(is_judged & is_behind, CLOSEST_HOSTS, HOSTS)  # it may have been on the wrong hosts
        is_new = ~has_lost & ~site.pages.unfit & (counts.movement.views - counts.clicks < ESTABLISHED_VIEWS)
        for page in site.newcomers[is_new[site.newcomers]][-MOST_NEW_PAGES:].tolist():
            likeness = _likeness_as_host(page, site)
            hosts = np.argsort(-likeness, kind="stable")[: reach[page]]
            # If rivals hold its good hosts, it waits for them, and is not judged on unrelated pages.
            hosts = hosts[likeness[hosts] >= LEAST_LIKENESS * likeness[hosts[0]]]
            # A page that was shown less has the stronger claim, so that all new pages get their turn.
            claim = likeness[hosts] / (1 + np.minimum(expected[page], CLICKS_TO_JUDGE))
            won = hosts[claim > claims[hosts]]
            claims[hosts] = np.maximum(claims[hosts], claim)
            pages[won], turns[won] = page, earned[page]
        return cls(pages, turns)

    def given_a_turn(self, model: Model, trail: Trail, rules: Rules, picks: list[Pick]) -> list[Pick]:
        """The tips, with a new page in the last place if it is that page's turn."""
        current = trail.current
        # Pages that came after this model go first. Their closest hosts show them in every box.
        guests = [(page, ROUND if rank < SURE_HOSTS else 1) for page, rank in model.guests_of(current)]
        if turns := self.turns.item(current):
            guests.append((self.pages.item(current), turns))
        if not guests or not picks or picks[-1].why in EDITORS_CHOICES:
            return picks
        turn = trail.lot % ROUND
        due = [page for page, turns in guests if turn < turns and all(pick.page != page for pick in picks)]
        allowed = np.array(due)[rules.unvisited(model, trail)[due]].tolist() if due else []
        return [*picks[:-1], Pick(allowed[0], Why.NEW, is_exploring=True)] if allowed else picks


def _likeness_as_host(page: int, site: "SiteData") -> Floats:
    content = site.content
    likeness: Floats = content.similar[[page]].toarray()[0] + 1e-5 * (content.vectors @ content.vectors[page])
    links_to_it = content.links[:, [page]].toarray()[:, 0] > 0
    likeness[(content.groups != content.groups[page]) | links_to_it] = 0
    # Pages that nobody visits, such as other new ones, cannot give it a chance.
    likeness *= np.where(site.counts.movement.views > 0, 1, 1e-6)
    likeness[page] = 0
    return likeness
