"""A project under gunicorn on loopback, and visitors for it."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

from benchmarks.doors import HEADERS, report_for
from benchmarks.projects import Project
from benchmarks.trails import live_model, walks

VISITORS = 4


class Server(NamedTuple):
    pid: int
    port: int


@contextmanager
def gunicorn(project: Project, with_app: bool) -> Iterator[Server]:
    """Two workers. Afterwards, the views that they stored are removed again."""
    started = time.time()
    environment = os.environ | project.environment | ({} if with_app else {"BENCH_WITHOUT_APP": "1"})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        application = "django.core.wsgi:get_wsgi_application()"
        options = ["--workers", "2", "--bind", f"fd://{listener.fileno()}", "--log-level", "error"]
        command = [sys.executable, "-m", "gunicorn", application, *options]
        with subprocess.Popen(command, env=environment, pass_fds=[listener.fileno()]) as process:
            try:
                yield Server(process.pid, listener.getsockname()[1])
            finally:
                process.terminate()
    with project.process() as call:
        print(f"  (the server stored {call(remove_views, started):,} views)")


def visit_all(project: Project, server: Server, with_app: bool, seconds: float) -> list[float]:
    """Visitors who open pages as fast as they are served. Returns how long each page took."""
    with project.process() as call:
        trails = call(_trails)
    time.sleep(5)  # for the workers to load the model
    deadline = time.monotonic() + seconds

    def visit(first: int) -> list[float]:
        waits = []
        while time.monotonic() < deadline:
            first = (first + VISITORS) % len(trails)
            cookie = referrer = ""
            for path in trails[first]:
                start = time.perf_counter()
                _, page = _fetch(server, path, {} if with_app else {"x-template": "plain"})
                waits.append(time.perf_counter() - start)
                if with_app:
                    report = report_for(page, path, referrer)
                    cookie, answer = _fetch(server, "/recommender/view/", {"cookie": cookie}, report)
                    assert b"recommender-box" in answer
                referrer = path
        return waits

    with ThreadPoolExecutor(VISITORS) as pool:
        return [wait for waits in pool.map(visit, range(VISITORS)) for wait in waits]


def remove_views(since: float) -> int:
    from recommender_app.models import View

    return View.objects.filter(time__gte=since * 1000).delete()[0]


def _trails() -> list[list[str]]:
    return [[live_model().pages.paths[page] for page in walk[:8]] for walk in walks(0, 4000)]


def _fetch(
    server: Server, path: str, headers: dict[str, str], body: bytes | None = None
) -> tuple[str, bytes]:
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request("POST" if body else "GET", path, body, HEADERS | headers)
    with connection.getresponse() as response:
        assert response.status == 200, response.status
        return response.getheader("Set-Cookie", "").split(";")[0], response.read()
