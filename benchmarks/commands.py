"""Each command, start-up included. The rebuild of the large site is under "scale"."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from benchmarks.generated import GeneratedSite, path_of
from benchmarks.projects import Project, Projects
from benchmarks.table import row

CSV_VIEWS = 100_000


def run(projects: Projects) -> None:
    for name, project in projects.both().items():
        pages, start_up = project.folder / "pages.jsonl", _seconds(project, "check")
        with tempfile.TemporaryDirectory() as scratch, _served(pages) as origin:
            empty, views = Project(Path(scratch)), _csv(Path(scratch) / "views.csv")
            _seconds(empty, "migrate")
            for work, seconds in {
                "crawl, the first": _seconds(empty, "recommender_crawl", BENCH_SITE=origin),
                "crawl, unchanged": _seconds(empty, "recommender_crawl", BENCH_SITE=origin),
                f"import of {CSV_VIEWS:,} CSV rows": _seconds(
                    empty, "recommender_import", views, BENCH_SITE=origin
                ),
                "update, after those": _seconds(empty, "recommender_update", BENCH_SITE=origin),
                "import --pages, unchanged": _seconds(project, "recommender_import", "--pages", pages),
                "evaluate": _seconds(project, "recommender_evaluate"),
                "prune, nothing due": _seconds(project, "recommender_prune"),
            }.items():
                row(f"{work}, {name}", seconds, "manage.py check", start_up, "s")
    row(
        "rebuild, 60 pages",
        _seconds(projects.small(), "recommender_rebuild"),
        "manage.py check",
        start_up,
        "s",
    )


def _seconds(project: Project, *command: object, **variables: str) -> float:
    start, environment = time.perf_counter(), os.environ | project.environment | variables
    arguments = [sys.executable, "-m", "django", *map(str, command)]
    subprocess.run(arguments, env=environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def _csv(path: Path) -> Path:
    rows = zip(*(column.tolist() for column in GeneratedSite(60).views(CSV_VIEWS)), strict=True)
    path.write_text("session,time,url\n" + "".join(f"{one},{at},{path_of(page)}\n" for one, at, page in rows))
    return path


@contextmanager
def _served(pages_file: Path) -> Iterator[str]:
    """The pages as a site with a sitemap and validators."""
    site = {}
    for page in map(json.loads, pages_file.read_text().splitlines()):
        links = "".join(f'<a href="{url}">link</a>' for url in page["links"])
        site[page["url"]] = f"<title>{page['title']}</title><main><p>{page['text']}</p>{links}</main>"
    site["/sitemap.xml"] = "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in site) + "</urlset>"
    site["/"] = "<title>Home</title>"

    class Handler(BaseHTTPRequestHandler):
        protocol_version, wbufsize = "HTTP/1.1", -1

        def do_GET(self) -> None:
            status = 404 if self.path not in site else 304 if "If-None-Match" in self.headers else 200
            body = site[self.path].encode() if status == 200 else b""
            self.send_response_only(status)
            for header in [
                ("Content-Type", "text/html"),
                ("ETag", '"1"'),
                ("Content-Length", str(len(body))),
            ]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
