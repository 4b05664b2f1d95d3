"""Trains a model's map, and reads the clusters from its winner matrix."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter

from recommender_app.engine.arrays import Ints, Rows
from recommender_app.engine.model import NOWHERE
from recommender_app.engine.strategies.clusters.behaviour import Behaviours, path_similarity
from recommender_app.engine.strategies.clusters.cluster_map import ClusterMap
from recommender_app.engine.strategies.clusters.torus import SIDE, moved, nearest, train

SAME_PATH = 0.5  # peaks whose paths are more alike than this are one cluster
CENTRING_ROUNDS = 2  # the first can bring two peaks onto one path
LARGE_SHARE = 0.05
SMALLEST_CLUSTER = 0.005  # as a share of the sample


def trained_map(sample: Behaviours, similar: Rows) -> ClusterMap:
    """The same sample gives the same bytes."""
    if not len(sample):
        return replace(ClusterMap.unbuilt(), winners=np.zeros((SIDE, SIDE), np.int64))
    neurons = train(sample, similar)
    winners = _wins(sample, neurons, similar).reshape(SIDE, SIDE)
    centres = peaks(winners)
    centroids = neurons.take(centres)
    for _ in range(CENTRING_ROUNDS):
        kept = _distinct(centroids)
        centres, centroids = centres[kept], _centred(centroids.take(kept), sample, similar)
    kept, sessions = _large_enough(centroids, sample, similar)
    return ClusterMap(
        winners, np.column_stack(np.divmod(centres[kept], SIDE)), centroids.take(kept), sessions
    )


def peaks(winners: Ints) -> Ints:
    """The neurons that win no less than the average and than any of their eight neighbours, highest first.

    A neuron that wins a large share counts too: two much-walked paths may lie side by side.
    """
    is_peak = (winners == maximum_filter(winners, 3, mode="wrap")) & (winners >= winners.mean())
    found = np.flatnonzero(is_peak | (winners > LARGE_SHARE * winners.sum()))
    return found[np.argsort(-winners.take(found), kind="stable")]


def _distinct(paths: Behaviours) -> Ints:
    """The rows that don't repeat the path of an earlier one."""
    is_alike = path_similarity(paths, paths) > SAME_PATH
    kept: list[int] = []
    for row in range(len(paths)):
        if not is_alike[row, kept].any():
            kept.append(row)
    return np.array(kept)


def _centred(centres: Behaviours, sample: Behaviours, similar: Rows) -> Behaviours:
    """Moves each to the middle of its cluster: a neuron has learned from only a few of those sessions."""
    winners = nearest(sample, centres, similar)
    members = np.flatnonzero(winners != NOWHERE)
    return moved(centres, sample.take(members), winners[members], np.eye(len(centres), dtype=np.float32))


def _large_enough(centroids: Behaviours, sample: Behaviours, similar: Rows) -> tuple[Ints, Ints]:
    """The rows that are clusters in their own right, largest first, and the sessions of each."""
    kept = _distinct(centroids)
    sessions = _wins(sample, centroids.take(kept), similar)
    kept = kept[sessions >= min(SMALLEST_CLUSTER * len(sample), sessions.max())]
    sessions = _wins(sample, centroids.take(kept), similar)
    order = np.argsort(-sessions, kind="stable")
    return kept[order], sessions[order]


def _wins(sample: Behaviours, rivals: Behaviours, similar: Rows) -> Ints:
    winners = nearest(sample, rivals, similar)
    return np.bincount(winners[winners != NOWHERE], minlength=len(rivals))
