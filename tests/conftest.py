import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.cache import cache

from recommender_app.runtime.worker import Worker, replace_worker
from recommender_app.testing import recommender_enabled
from tests.helpers import RANKED_SESSIONS, run, write_pages, write_sessions
from tests.host.urls import PAGES


def pytest_sessionfinish(session):
    if os.environ.get("CI") and session.config.pluginmanager.get_plugin("terminalreporter").stats.get(
        "skipped"
    ):
        print("\nIn CI a skipped test is a failure.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def configure(settings, tmp_path):
    """A fresh process state for each test, and a function that sets keys of RECOMMENDER."""

    def configure(**keys):
        settings.RECOMMENDER = getattr(settings, "RECOMMENDER", {}) | keys

    configure(MODEL_DIR=tmp_path)
    replace_worker(Worker())
    cache.clear()
    return configure


@pytest.fixture
def learn(db, tmp_path):
    def learn(pages, sessions=()):
        run("recommender_import", "--pages", write_pages(tmp_path / "pages.jsonl", pages))
        run("recommender_import", write_sessions(tmp_path / "views.csv", sessions))
        return run("recommender_rebuild")

    return learn


@pytest.fixture
def sync(learn, configure):
    """The host site, live, with tips in the order /a/, /b/, /c/... Calling it does the background work."""
    configure(STRATEGY="popular")
    learn(PAGES, RANKED_SESSIONS)
    with recommender_enabled() as sync:
        yield sync


@pytest.fixture(params=["script", "inline"])
def delivery(request, configure):
    configure(DELIVERY=request.param)
    return request.param


@pytest.fixture
def tags(settings, tmp_path):
    """A function that gives every page of the host site these tags, and further templates by name."""

    def tags(source, **templates):
        for name, text in (templates | {"page": "{% load recommender %}" + source}).items():
            (tmp_path / f"{name}.html").write_text(text)
        engine = settings.TEMPLATES[0]
        settings.TEMPLATES = [engine | {"DIRS": [tmp_path, *engine["DIRS"]]}]

    return tags


class ScriptedSite(dict):
    """A real HTTP server. Each path maps to HTML, or to (status, headers, body), or `fallback` answers."""

    def __init__(self):
        self.requests = []
        self.fallback = lambda path: (404, {}, "")
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                answer = site.get(self.path) or site.fallback(self.path)
                status, headers, body = (200, {}, answer) if isinstance(answer, str) else answer
                if "ETag" in headers and headers["ETag"] == self.headers["If-None-Match"]:
                    status, body = 304, ""
                site.requests.append((self.path, status, self.headers))
                self.send_response(status)
                for name, value in ({"Content-Type": "text/html; charset=utf-8"} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body.encode() if isinstance(body, str) else body)

            def log_message(self, *args):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()


@pytest.fixture
def site(db, configure):
    site = ScriptedSite()
    configure(SITES=[site.origin])
    yield site
    site.close()
