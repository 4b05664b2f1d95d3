"""A fair chance for new pages, which usage cannot speak for yet."""

import numpy as np

from recommender_app.engine.arrays import Ints
from recommender_app.engine.building.content import Content
from recommender_app.engine.building.counts import Counts
from recommender_app.engine.model import Neighbours
from recommender_app.engine.strategies.blend import TRIAL_ROUND

MOST_ON_TRIAL = 100
HOSTS = 20
CLOSEST_HOSTS = 5
LEAST_LIKENESS = 0.1  # of a host, as a share of the best host's
ESTABLISHED_VIEWS = 50  # found without our box
# A trial is judged once an average tip would have had this many clicks.
CLICKS_TO_JUDGE = 10
DEVIATIONS_TO_LOSE = 2.5  # a page that is not shown cannot recover, so bad luck must seldom end a trial


def trials(newcomers: Ints, counts: Counts, content: Content) -> Neighbours:
    """Gives each of the newest pages a turn on the pages that are most like it.

    Its click rate decides what follows, and not its number of clicks, which only grows with showing it.
    """
    size = len(content.groups)
    pages, turns, claims = np.arange(size, dtype=np.int32), np.zeros(size, np.uint8), np.zeros(size)
    expected = counts.shown * (counts.clicks.sum() / max(counts.shown.sum(), 1))
    is_judged = np.maximum(expected, counts.clicks) >= CLICKS_TO_JUDGE
    has_lost = is_judged & (counts.clicks < expected - DEVIATIONS_TO_LOSE * np.sqrt(expected))
    is_behind = counts.clicks < expected
    earned = np.where(is_judged & ~is_behind, TRIAL_ROUND, 1)
    reach = np.where(is_judged & is_behind, CLOSEST_HOSTS, HOSTS)  # it may only have been on the wrong hosts
    on_trial = ~has_lost & (counts.movement.views - counts.clicks < ESTABLISHED_VIEWS)
    for page in newcomers[on_trial[newcomers]][-MOST_ON_TRIAL:].tolist():
        likeness = content.similar[[page]].toarray()[0] + 1e-6 * (content.vectors @ content.vectors[page])
        likeness[
            (content.groups != content.groups[page]) | (content.links[:, [page]].toarray()[:, 0] > 0)
        ] = 0
        # Pages that nobody visits, such as other new ones, cannot give it a chance.
        likeness *= np.where(counts.movement.views > 0, 1, 1e-6)
        likeness[page] = 0
        hosts = np.argsort(-likeness, kind="stable")[: reach[page]]
        # If rivals hold its good hosts, it waits for them, and is not judged on unrelated pages.
        hosts = hosts[likeness[hosts] >= LEAST_LIKENESS * likeness[hosts[0]]]
        # A page that was shown less has the stronger claim, so that all new pages get their turn.
        claim = likeness[hosts] / (1 + np.minimum(expected[page], CLICKS_TO_JUDGE))
        won = hosts[claim > claims[hosts]]
        claims[hosts] = np.maximum(claims[hosts], claim)
        pages[won], turns[won] = page, earned[page]
    return Neighbours(pages, turns)
