"""Choosing three tips: the median time of one call."""

import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from statistics import median
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

import recommender_app
from benchmarks.projects import Projects
from benchmarks.table import row
from benchmarks.trails import LENGTHS, STEPS, live_model, walks

ROUNDS = 120
VISITORS = 15


def run(projects: Projects) -> None:
    times: dict[tuple[str, int], list[float]] = defaultdict(list)
    with projects.medium().process() as medium, projects.large().process() as large:
        contenders = {
            "large": (large, "blend"),
            "blend": (medium, "blend"),
            "implicit": (medium, "implicit"),
            "implicit in full": (medium, "implicit in full"),
            "exploratory": (medium, "exploratory"),
        }
        # In turns, so that a slow moment of the machine hits all alike. The slow `exploratory` comes last,
        # as the machine's speed may change during its turn.
        for seed in range(ROUNDS):
            for name, (call, strategy) in contenders.items():
                for length, seconds in call(_time_calls, strategy, seed):
                    times[name, length].append(seconds * 1e6)
    for name, work, peer, peer_name in [
        ("blend", "recommend()", "implicit", "implicit, input ready"),
        ("blend", "recommend()", "implicit in full", "implicit, from the trail"),
        ("exploratory", "recommend(), exploratory", "implicit", "implicit, input ready"),
        ("large", "recommend(), 100,000 pages", "blend", "the medium site"),
    ]:
        for length in LENGTHS:
            ours, theirs = median(times[name, length]), median(times[peer, length])
            row(f"{work}, step {length}", ours, peer_name, theirs, "µs")


def _time_calls(strategy: str, seed: int) -> list[tuple[int, float]]:
    peers = {"implicit": _implicit_call, "implicit in full": _implicit_call_in_full}
    prepare = peers.get(strategy, partial(_our_call, strategy))
    calls = [
        (length, prepare(walk[:length])) for walk in walks(seed, VISITORS) for length in range(1, STEPS + 1)
    ]
    times = []
    for length, call in calls:
        start = time.perf_counter()
        call()
        times.append((length, time.perf_counter() - start))
    return times


def _our_call(strategy: str, trail: list[int]) -> Callable[[], object]:
    return partial(recommender_app.recommend, [live_model().pages.paths[page] for page in trail], 3, strategy)


def _implicit_call(trail: list[int]) -> Callable[[], object]:
    """The peer gets its input ready-made, and gives numbers where we give addresses, titles and reasons."""
    pages = live_model().pages
    seen = csr_matrix((np.ones(len(trail)), ([0] * len(trail), trail)), (1, len(pages)))
    return partial(_implicit().recommend, 0, seen, N=3, filter_items=pages.links.row(trail[-1])[0])


def _implicit_call_in_full(trail: list[int]) -> Callable[[], object]:
    """Making its sparse input is timed too, as a site would have to for each visitor."""
    _implicit()
    return lambda: _implicit_call(trail)()


@cache
def _implicit() -> Any:
    from implicit.nearest_neighbours import CosineRecommender

    from recommender_app.engine.data.matrices import row_numbers
    from recommender_app.jobs.rebuild.shards import Plan, read_shard

    pages = live_model().pages
    sessions, _ = read_shard(Plan.make()._replace(shards=1), 0, pages.index_by_id)
    holds = (np.ones(len(sessions.pages)), (row_numbers(sessions.starts), sessions.pages))
    peer = CosineRecommender()
    with warnings.catch_warnings(action="ignore"):
        peer.fit(csr_matrix(holds, (len(sessions), len(pages))), show_progress=False)
    return peer
