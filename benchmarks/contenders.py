"""Serves a site's own sessions as a bare page, with the peer, and with the app, each in its own process."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from statistics import mean
from typing import NamedTuple

from django.conf import settings
from django.test import override_settings

from benchmarks.doors import Asgi, Wsgi, message_when_seen, report_for
from benchmarks.projects import Caller, Project
from benchmarks.servers import remove_views

DELIVERIES = ("script", "inline")
# Production stores views and polls the rules once a second, so this is a host with 100 views a second.
VIEWS_PER_TURN = 100
TURNS = 40
WARM_UP_TURNS = 5
Door = type[Wsgi | Asgi]


class Case(NamedTuple):
    by: str  # "bare", "peer" or one of the DELIVERIES
    template: str = "boxed"
    scrolls: bool = False  # the box comes into view later, which takes the script a second message


BARE = Case("bare", "plain")


class Step(NamedTuple):
    path: str
    referrer: str  # empty on a landing page


class Contender:
    def __init__(self, door: Door, case: Case) -> None:
        self.case, self.cookie, self.stack = case, "", ExitStack()
        self.sync: Callable[[], None] = lambda: None
        middleware = settings.MIDDLEWARE[:1]
        if case.by == "peer":
            middleware.append("request.middleware.RequestMiddleware")
            self._start_peer()
        elif case != BARE:
            middleware = settings.MIDDLEWARE
            self._start_app()
        self.get = door(middleware)

    def _start_peer(self) -> None:
        from benchmarks.peer import neighbours

        self.stack.enter_context(override_settings(ROOT_URLCONF="benchmarks.peer"))
        neighbours()

    def _start_app(self) -> None:
        from recommender_app.testing import recommender_enabled

        chosen = settings.RECOMMENDER | {"DELIVERY": self.case.by}  # type: ignore[misc]
        self.stack.enter_context(override_settings(RECOMMENDER=chosen))
        self.sync = self.stack.enter_context(recommender_enabled())

    def take_turn(self, steps: list[Step]) -> float:
        """The mean seconds for a view, with its share of the background work."""
        seconds, has_box = zip(*map(self._view, steps), strict=True)
        assert self.case == BARE or any(has_box)
        start = time.perf_counter()
        self.sync()
        return float(sum(seconds) + time.perf_counter() - start) / len(steps)

    def _view(self, step: Step) -> tuple[float, bool]:
        cookie = {"cookie": self.cookie} if step.referrer else {}
        headers = {"referer": f"http://example.org{step.referrer}"} if step.referrer else {}
        headers |= {"x-template": self.case.template} | ({} if self.case.by == "script" else cookie)
        answers = [self.get(step.path, headers)]
        if self.case.by == "script":
            message = report_for(answers[0].body, *step, is_in_view=not self.case.scrolls)
            answers.append(self.get("/recommender/view/", cookie, message))
        self.cookie = answers[-1].cookie or cookie.get("cookie", "")
        if self.case.scrolls:
            later = message_when_seen(message, answers[-1].body)
            answers.append(self.get("/recommender/view/", {"cookie": self.cookie}, later))
        assert self.case == BARE or self.cookie
        return sum(one.seconds for one in answers), any(b"recommender-box" in one.body for one in answers)


def added_microseconds(
    projects: Sequence[Project], door: Door, cases: Sequence[Case]
) -> list[dict[Case, float]]:
    """For each project, the mean time that each contender adds to the bare page, and the bare page's own."""
    with ExitStack() as stack:
        sites = [stack.enter_context(_site(project, cases)) for project in projects]
        times = [{case: list[float]() for case in calls} for calls, _ in sites]
        # In turns, so that a slow moment of the machine hits all alike.
        for first in range(0, (WARM_UP_TURNS + TURNS) * VIEWS_PER_TURN, VIEWS_PER_TURN):
            for (calls, steps), found in zip(sites, times, strict=True):
                for case, call in calls.items():
                    found[case].append(call(_take_turn, door, case, steps[first : first + VIEWS_PER_TURN]))
    means = [{case: mean(turns[WARM_UP_TURNS:]) * 1e6 for case, turns in found.items()} for found in times]
    return [{BARE: one[BARE]} | {case: one[case] - one[BARE] for case in cases} for one in means]


@contextmanager
def _site(project: Project, cases: Sequence[Case]) -> Iterator[tuple[dict[Case, Caller], list[Step]]]:
    """Afterwards, checks that every view was stored, and leaves the project as it was."""
    with ExitStack() as stack:
        calls = {case: stack.enter_context(project.process()) for case in [BARE, *cases]}
        steps = calls[BARE](_steps, (WARM_UP_TURNS + TURNS) * VIEWS_PER_TURN)
        started = time.time()
        try:
            yield calls, steps
        finally:
            stored = calls[BARE](_remove_views, started)
        assert stored == len(steps) * len(cases), f"{stored} of {len(steps) * len(cases)} views were stored"


_contenders: dict[Case, Contender] = {}  # one in each process, kept between turns


def _take_turn(door: Door, case: Case, steps: list[Step]) -> float:
    if case not in _contenders:
        _contenders[case] = Contender(door, case)
    return _contenders[case].take_turn(steps)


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
