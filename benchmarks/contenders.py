"""Serves a site's own sessions as a bare page, with the peer, and with the app, each in its own process."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from statistics import mean
from typing import NamedTuple

from django.conf import settings
from django.test import override_settings

from benchmarks.doors import Asgi, Wsgi, report_for
from benchmarks.projects import Caller, Project
from benchmarks.servers import remove_views

BARE, PEER, DELIVERIES = "bare", "peer", ("script", "inline")
# Production stores views and polls the rules once a second, so this is a host with 100 views a second.
VIEWS_PER_TURN = 100
TURNS = 40
WARM_UP_TURNS = 5
Door = type[Wsgi | Asgi]


class Step(NamedTuple):
    path: str
    referrer: str  # empty on a landing page


class Contender:
    def __init__(self, door: Door, name: str) -> None:
        self.name, self.cookie, self.stack = name, "", ExitStack()
        self.sync: Callable[[], None] = lambda: None
        middleware = settings.MIDDLEWARE[:1]
        if name == PEER:
            middleware.append("request.middleware.RequestMiddleware")
            self._start_peer()
        elif name != BARE:
            middleware = settings.MIDDLEWARE
            self._start_app()
        self.get = door(middleware)

    def _start_peer(self) -> None:
        from benchmarks.peer import neighbours

        self.stack.enter_context(override_settings(ROOT_URLCONF="benchmarks.peer"))
        neighbours()

    def _start_app(self) -> None:
        from recommender_app.testing import recommender_enabled

        chosen = settings.RECOMMENDER | {"DELIVERY": self.name}  # type: ignore[misc]
        self.stack.enter_context(override_settings(RECOMMENDER=chosen))
        self.sync = self.stack.enter_context(recommender_enabled())

    def take_turn(self, steps: list[Step]) -> float:
        """The mean seconds for a view, with its share of the background work."""
        seconds, has_box = zip(*map(self._view, steps), strict=True)
        assert self.name == BARE or any(has_box)
        start = time.perf_counter()
        self.sync()
        return float(sum(seconds) + time.perf_counter() - start) / len(steps)

    def _view(self, step: Step) -> tuple[float, bool]:
        cookie = {"cookie": self.cookie} if step.referrer else {}
        headers = {"referer": f"http://example.org{step.referrer}"} if step.referrer else {}
        headers |= {BARE: {"x-plain": "1"}, "script": {}}.get(self.name, cookie)
        answers = [self.get(step.path, headers)]
        if self.name == "script":
            answers.append(self.get("/recommender/view/", cookie, report_for(answers[0].body, *step)))
        self.cookie = answers[-1].cookie or cookie.get("cookie", "")
        assert self.name == BARE or self.cookie
        return sum(one.seconds for one in answers), any(b"recommender-box" in one.body for one in answers)


def added_microseconds(
    projects: Sequence[Project], door: Door, names: Sequence[str]
) -> list[dict[str, float]]:
    """For each project, the mean time that each contender adds to the bare page, and the bare page's own."""
    with ExitStack() as stack:
        sites = [stack.enter_context(_site(project, names)) for project in projects]
        times = [{name: list[float]() for name in calls} for calls, _ in sites]
        # In turns, so that a slow moment of the machine hits all alike.
        for first in range(0, (WARM_UP_TURNS + TURNS) * VIEWS_PER_TURN, VIEWS_PER_TURN):
            for (calls, steps), found in zip(sites, times, strict=True):
                for name, call in calls.items():
                    found[name].append(call(_take_turn, door, name, steps[first : first + VIEWS_PER_TURN]))
    means = [{name: mean(turns[WARM_UP_TURNS:]) * 1e6 for name, turns in found.items()} for found in times]
    return [{BARE: one[BARE]} | {name: one[name] - one[BARE] for name in names} for one in means]


@contextmanager
def _site(project: Project, names: Sequence[str]) -> Iterator[tuple[dict[str, Caller], list[Step]]]:
    """Afterwards, checks that every view was stored, and leaves the project as it was."""
    with ExitStack() as stack:
        calls = {name: stack.enter_context(project.process()) for name in [BARE, *names]}
        steps = calls[BARE](_steps, (WARM_UP_TURNS + TURNS) * VIEWS_PER_TURN)
        started = time.time()
        try:
            yield calls, steps
        finally:
            stored = calls[BARE](_remove_views, started)
        assert stored == len(steps) * len(names), f"{stored} of {len(steps) * len(names)} views were stored"


_contenders: dict[str, Contender] = {}  # one in each process, kept between turns


def _take_turn(door: Door, name: str, steps: list[Step]) -> float:
    if name not in _contenders:
        _contenders[name] = Contender(door, name)
    return _contenders[name].take_turn(steps)


def _steps(count: int) -> list[Step]:
    """Whole sessions, each once. Their ids are random, so the lowest are a fair sample."""
    from recommender_app.models import View

    views = View.objects.order_by("session", "time").values_list("session", "page__path")[:count]
    assert len(views) == count, f"The site needs at least {count:,} views."
    return [
        Step(path, referrer if session == previous else "")
        for (previous, referrer), (session, path) in pairwise([(-1, ""), *views])
    ]


def _remove_views(since: float) -> int:
    from request.models import Request

    return int(Request.objects.all().delete()[0] + remove_views(since))
