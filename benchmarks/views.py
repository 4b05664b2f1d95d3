"""Server time that is added to one view of a 40 KB page, with the view's share of the batch write."""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from itertools import product
from statistics import median

from django.conf import settings
from django.db import connection
from django.test import override_settings

from benchmarks.doors import Asgi, Wsgi, report_for
from benchmarks.projects import Project, Projects
from benchmarks.servers import remove_views
from benchmarks.table import row
from benchmarks.trails import LENGTHS, STEPS, live_model, walks

ROUNDS = 12
VISITORS = 5  # a round of 100 views is one batch
WARM_UP = 50  # visitors
PEERS = {
    "django-request": "FULL",
    "the same unsynced": "NORMAL",
}  # FULL is SQLite's default
TRACKERS = {"plain": [], **{peer: ["request.middleware.RequestMiddleware"] for peer in PEERS}}
OURS = ["blend, script", "blend, inline", "exploratory, script", "exploratory, inline"]
Door = Callable[[list[str]], Wsgi | Asgi]


def run(projects: Projects) -> None:
    for door in (Wsgi, Asgi):
        medians = _measure(projects.medium(), door)
        for peer, name, length in product(PEERS, OURS, LENGTHS):
            ours, theirs = (medians[one, length] - medians["plain", length] for one in (name, peer))
            row(f"{door.__name__.upper()}, {name}, step {length}", ours, peer, theirs, "µs")
        print(f"  The page itself takes {medians['plain', 1]:,.0f} µs.")


def _measure(project: Project, door: Door) -> dict[tuple[str, int], float]:
    times: dict[tuple[str, int], list[float]] = defaultdict(list)
    with ExitStack() as stack:
        servers = {name: stack.enter_context(project.process()) for name in [*TRACKERS, *OURS]}
        started = time.time()
        # In turns, so that a slow moment of the machine hits all alike.
        for seed in range(ROUNDS + 1):
            for name, call in servers.items():
                for length, seconds in call(_visit, door, name, seed, VISITORS if seed else WARM_UP):
                    times[name, length] += [seconds * 1e6] if seed else []
        assert servers["plain"](_remove_views, started) == (WARM_UP + ROUNDS * VISITORS) * STEPS * (
            len(OURS) + len(PEERS)
        )
    return {key: median(found) for key, found in times.items()}


@cache
def _server(door: Door, name: str) -> Wsgi | Asgi:
    from benchmarks.settings import RECOMMENDER
    from recommender_app.runtime.worker import worker

    if name in PEERS:
        connection.settings_dict["OPTIONS"]["init_command"] += f"; PRAGMA synchronous={PEERS[name]}"
        connection.close()
    if name in TRACKERS:
        return door([settings.MIDDLEWARE[0], *TRACKERS[name]])
    chosen = dict(zip(["STRATEGY", "DELIVERY"], name.split(", "), strict=True))
    override_settings(RECOMMENDER=RECOMMENDER | chosen).enable()
    worker().is_manual = True  # the writes happen where they are timed
    worker().live.trusted_seconds = float("inf")
    worker().sync()
    return door(settings.MIDDLEWARE)


def _visit(door: Door, name: str, seed: int, visitors: int) -> list[tuple[int, float]]:
    from recommender_app.runtime.worker import worker

    get, delivery, spent = _server(door, name), name.partition(", ")[2], []
    for walk in walks(seed, visitors):
        cookie = referrer = ""
        for length, page in enumerate(walk, 1):
            path = live_model().pages.paths[page]
            headers = {"referer": f"http://example.org{referrer}" if referrer else ""}
            headers |= {"": {"x-plain": "1"}, "inline": {"cookie": cookie}}.get(delivery, {})
            seconds, new_cookie, body = get(path, headers)
            if delivery == "script":
                more, new_cookie, body = get(
                    "/recommender/view/", {"cookie": cookie}, report_for(body, path, referrer)
                )
                seconds += more
            assert not delivery or (new_cookie and b"recommender-box" in body)
            cookie, referrer = new_cookie, path
            spent.append((length, seconds))
    start = time.perf_counter()
    worker().recorder.flush()
    share = (time.perf_counter() - start) / len(spent)
    return [(length, seconds + share) for length, seconds in spent]


def _remove_views(since: float) -> int:
    from request.models import Request

    return int(Request.objects.all().delete()[0] + remove_views(since))
