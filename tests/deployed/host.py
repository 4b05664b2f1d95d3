"""The host site under real servers, each in a process of its own on a loopback port."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import httpx

from tests.helpers import BROWSER, ENDPOINT, RANKED_SESSIONS, report_for, tips_in, write_pages, write_sessions
from tests.host.urls import PAGES

ROOT = Path(__file__).parents[2]
TOP = ["/a/", "/b/", "/c/"]
SERVERS = {
    "gunicorn": "gunicorn tests.host.wsgi --workers 2 --bind 127.0.0.1:{port}",
    "gunicorn-preload": "gunicorn tests.host.wsgi --workers 2 --preload --bind 127.0.0.1:{port}",
    "gunicorn-uvicorn": "gunicorn tests.host.asgi --preload -k uvicorn.workers.UvicornWorker "
    "-b 127.0.0.1:{port}",
    "uvicorn": "uvicorn tests.host.asgi:application --port {port} --no-access-log",
    "uvicorn-workers": "uvicorn tests.host.asgi:application --port {port} --no-access-log --workers 2",
    "uwsgi": "uwsgi --module tests.host.wsgi --master --processes 4 --enable-threads --die-on-term "
    "--http-socket 127.0.0.1:{port} --virtualenv {prefix} --disable-logging",
}


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError, ConnectionError):
            if result := condition():
                return result
        time.sleep(0.05)
    raise AssertionError(f"Still not true after {seconds} seconds")


class Host:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self.processes = []
        self.settings = {"RECOMMENDER": {"STRATEGY": "popular", "MODEL_DIR": str(folder)}}
        self.environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "tests.host.settings",
            "HOST_FOLDER": str(folder),
            "PYTHONPATH": str(ROOT),
        }
        (folder / "gone").mkdir()
        self.configure()

    def configure(self, settings=None, **keys):
        self.settings |= settings or {}
        self.settings["RECOMMENDER"] |= keys
        (self.folder / "settings.json").write_text(json.dumps(self.settings))

    def attempt(self, *arguments):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)

    def python(self, *arguments):
        result = self.attempt(*arguments)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout + result.stderr

    def manage(self, *command):
        return self.python("-m", "django", *command)

    def learn(self):
        self.manage("recommender_import", "--pages", write_pages(self.folder / "pages.jsonl", PAGES))
        self.manage("recommender_import", write_sessions(self.folder / "views.csv", RANKED_SESSIONS))
        self.manage("recommender_rebuild")

    def start(self, *command):
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                list(map(str, command)),
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def serve(self, server="gunicorn", *options):
        program, *arguments = SERVERS[server].format(port=self.port, prefix=sys.prefix).split()
        self.server = self.start(Path(sys.executable).with_name(program), *arguments, *options)
        eventually(lambda: httpx.get(f"{self.origin}/plain/").is_success, 60)

    def stop(self):
        self.server.terminate()
        self.server.wait(30)

    def close(self):
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def connect(self, name="db.sqlite3"):
        return closing(sqlite3.connect(self.folder / name, timeout=20, isolation_level=None))

    def sql(self, query, name="db.sqlite3"):
        with self.connect(name) as connection:
            return connection.execute(query).fetchall()

    def views(self, name="db.sqlite3"):
        """(path, paths shown, clicked, session) for each recorded view."""
        paths = dict(self.sql("SELECT id, path FROM recommender_app_page", name))
        query = "SELECT page_id, shown, clicked, session FROM recommender_app_view WHERE NOT imported"
        return [
            (paths[page], [paths[int(tip)] for tip in shown.split(",") if tip], bool(clicked), session)
            for page, shown, clicked, session in self.sql(f"{query} ORDER BY time", name)
        ]

    def faults(self):
        """The last message for each activity."""
        return dict(self.sql("SELECT activity, message FROM recommender_app_fault"))

    def model_files(self):
        return list(Path(self.settings["RECOMMENDER"]["MODEL_DIR"]).glob("kijkook-*/**/*.model"))

    def visitor(self):
        return HttpVisitor(self.origin)

    def open_many(self, url, count):
        """The boxes of this many new visitors."""
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(lambda _: self.visitor().open(url), range(count)))

    def wait_for_box(self, box=TOP, seconds=30):
        eventually(lambda: self.open_many("/h/", 8) == [box] * 8, seconds)

    def reach_workers(self, count):
        """Sends requests until this many workers have answered one, and returns their process ids."""
        seen = set()

        def ask(_):
            seen.add(int(self.visitor().get("/pid/").text))

        with ThreadPoolExecutor(count) as pool:
            eventually(lambda: list(pool.map(ask, range(2 * count))) and len(seen) >= count, 60)
        return seen


class HttpVisitor(httpx.Client):
    def __init__(self, origin):
        headers = {"User-Agent": BROWSER, "Origin": origin, "Connection": "close"}
        super().__init__(base_url=origin, headers=headers, verify=False, timeout=30)

    def open(self, url):
        return self.show(self.get(url).raise_for_status().text, url)

    def show(self, page, url):
        """The tips that the visitor ends up with, once the script has run."""
        if "data-endpoint" not in page:
            return tips_in(page)
        answer = self.post(ENDPOINT, json=report_for(page, url)).raise_for_status().json()
        return tips_in("".join(answer.get("boxes", [page])))


def children_of(process):
    return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


def kill_all(process):
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    # A killed child looks alive until init collects it, which some inits do only every few seconds.
    eventually(lambda: _is_empty(process.pid))


def _is_empty(group):
    try:
        os.killpg(group, 0)
    except ProcessLookupError:
        return True
    return False
