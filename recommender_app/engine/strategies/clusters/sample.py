"""The behaviour vectors that a model carries, so that its map can be trained later."""

import numpy as np

from recommender_app.engine.arrays import Ints
from recommender_app.engine.data.sessions import Sessions
from recommender_app.engine.model import NOWHERE
from recommender_app.engine.strategies.clusters.behaviour import BEHAVIOUR_STEPS, Behaviours, behaviours_of

MOST_VECTORS = 50_000
ENOUGH_FULL_VECTORS = 1000  # about one for each neuron
FEWEST_STEPS = 4  # the first tip is for the fourth page


def training_sample(recent: Sessions) -> Behaviours:
    """`recent` has the newest sessions first. Short ones take part only where full ones are scarce."""
    lengths = _unaided_lengths(recent)
    has_enough = np.count_nonzero(lengths >= BEHAVIOUR_STEPS) >= ENOUGH_FULL_VECTORS
    chosen = np.flatnonzero(lengths >= (BEHAVIOUR_STEPS if has_enough else FEWEST_STEPS))[:MOST_VECTORS]
    steps = np.arange(BEHAVIOUR_STEPS)
    views = recent.starts[chosen, None] + steps
    pages = np.where(steps < lengths[chosen, None], recent.pages.take(views, mode="clip"), NOWHERE)
    stays = (recent.times.take(views + 1, mode="clip") - recent.times.take(views, mode="clip")) / 1000
    stays[views + 1 >= recent.starts[chosen + 1, None]] = np.nan
    sample = behaviours_of(pages.astype(np.int32), stays)
    return Behaviours(sample.pages, sample.shares.astype(np.float16))


def _unaided_lengths(sessions: Sessions) -> Ints:
    """The number of views before the first that our own box caused, which would make a tip confirm itself."""
    starts, ends = sessions.starts[:-1], sessions.starts[1:]
    clicks = np.append(np.flatnonzero(sessions.clicked), len(sessions.pages))
    lengths: Ints = np.minimum(clicks[clicks.searchsorted(starts)], ends) - starts
    return lengths
