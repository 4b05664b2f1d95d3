"""A self-organising map of behaviour vectors, on a grid whose opposite edges meet."""

from collections.abc import Iterator

import numpy as np

from recommender_app.engine.arrays import Floats, Ints, Rows
from recommender_app.engine.data.matrices import summed
from recommender_app.engine.model import NOWHERE
from recommender_app.engine.strategies.clusters.behaviour import (
    BEHAVIOUR_STEPS,
    Behaviours,
    similarity,
    with_shares,
)

SIDE = 32
NEURONS = SIDE * SIDE
RADII = np.geomspace(3, 0.5, 16).tolist()  # of the neighbourhood, in each round
SESSIONS_PER_ROUND = 4000
BLOCK = 64  # sessions compared at once, few enough to stay in the processor's cache
REACH = 3  # in radii; a session has no pull beyond it
JITTER = 1e-5


def train(sample: Behaviours, similar: Rows) -> Behaviours:
    """The neurons, row by row. Kohonen's batch rule, on another part of the sample in each round."""
    dice = np.random.default_rng(0)
    neurons = sample.take(dice.integers(len(sample), size=NEURONS))
    order = dice.permutation(len(sample))
    size = min(len(sample), SESSIONS_PER_ROUND)
    for turn, radius in enumerate(RADII):
        batch = sample.take(order.take(turn * size + np.arange(size), mode="wrap"))
        # Chance breaks ties, or one neuron would win all the sessions that are like none.
        winners = [
            (block + JITTER * dice.random(block.shape, np.float32)).argmax(axis=1)
            for block in _similarities(batch, neurons, similar)
        ]
        neurons = moved(neurons, batch, np.concatenate(winners), neighbourhood(radius))
    return neurons


def nearest(sample: Behaviours, rivals: Behaviours, similar: Rows) -> Ints:
    """The rival that wins each session. NOWHERE for a session that is like none of them."""
    blocks = _similarities(sample, rivals, similar)
    return np.concatenate([np.where(block.any(axis=1), block.argmax(axis=1), NOWHERE) for block in blocks])


def moved(neurons: Behaviours, batch: Behaviours, winners: Ints, pull: Floats) -> Behaviours:
    """At each step a neuron takes the commonest page and the mean share of the sessions that pull at it."""
    sums = np.zeros((2, *neurons.shares.shape), np.float32)
    np.add.at(sums[0], winners, batch.shares)
    np.add.at(sums[1], winners, batch.pages != NOWHERE)
    share_sums, weights = pull @ sums
    pages = np.where(weights[:, :1] > 0, _commonest_paths(batch, winners, pull), neurons.pages)
    shares = np.divide(share_sums, weights, out=neurons.shares.astype(np.float32), where=weights > 0)
    return with_shares(pages, shares)


def _commonest_paths(batch: Behaviours, winners: Ints, pull: Floats) -> Ints:
    paths = np.full((len(pull), BEHAVIOUR_STEPS), NOWHERE, np.int32)
    for step, pages in enumerate(batch.pages.T):
        distinct, numbers = np.unique(pages, return_inverse=True)
        votes = summed(numbers, winners, np.ones(len(pages), np.float32), (len(distinct), len(pull))) @ pull
        if step:
            # No session opens a page twice in a row, and a path that has ended stays ended.
            before = paths[:, step - 1]
            votes *= (distinct[:, None] != before) & (before != NOWHERE)
        paths[:, step] = np.where(votes.any(axis=0), distinct[votes.argmax(axis=0)], NOWHERE)
    return paths


def neighbourhood(radius: float) -> Floats:
    """How hard a session that one neuron won pulls at each other neuron."""
    apart = np.abs(np.subtract.outer(np.arange(SIDE), np.arange(SIDE)))
    radii = np.minimum(apart, SIDE - apart) / radius
    along_one_side = (np.exp(-(radii**2) / 2) * (radii <= REACH)).astype(np.float32)
    return np.kron(along_one_side, along_one_side)


def _similarities(sample: Behaviours, rivals: Behaviours, similar: Rows) -> Iterator[Floats]:
    for start in range(0, len(sample), BLOCK):
        yield similarity(sample.take(slice(start, start + BLOCK)), rivals, similar)
