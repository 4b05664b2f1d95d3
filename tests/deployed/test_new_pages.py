"""New pages are found, but not in a web worker, and every worker shows them without a rebuild."""

import re
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from tests.conftest import ScriptedSite
from tests.deployed.host import eventually
from tests.host.urls import LETTERS

pytestmark = pytest.mark.services
ENTRY = (
    "<url><loc>https://example.com/new/{0}/</loc><lastmod>2026-06-01</lastmod><priority>0.5</priority>"
    '<link rel="alternate" hreflang="nl" href="https://example.com/nl/new/{0}/"/>'
    '<link rel="alternate" hreflang="de" href="https://example.com/de/new/{0}/"/>'
    "<image><loc>https://example.com/pictures/{0}.jpg</loc></image></url>"
)


class LargeSite(BaseHTTPRequestHandler):
    """Stands in for the host's pages, so that making the sitemap takes none of the workers' memory."""

    def do_GET(self):
        kind, body = "text/html", f"<title>Page {self.path}</title><main>About {self.path}</main>"
        if self.path == "/robots.txt":
            kind, body = "text/plain", ""
        if self.path == "/sitemap.xml":
            kind, body = "application/xml", f"<urlset>{''.join(map(ENTRY.format, range(50_000)))}</urlset>"
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def large_site():
    with ThreadingHTTPServer(("127.0.0.1", 0), LargeSite) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def test_large_sitemap_stays_out_of_the_web_workers(bare_host, large_site):
    host = bare_host
    host.configure(SITES=[host.origin], CRAWL_VIA={host.origin: large_site})
    host.manage("migrate")
    host.learn()
    host.serve()
    workers = host.reach_workers(2)
    host.wait_for_box()
    before = {pid: peak_megabytes(pid) for pid in workers}
    host.visitor().open("/preview/unknown/")
    eventually(lambda: host.sql("SELECT id FROM recommender_app_page WHERE path LIKE '/new/%'"), 60)
    assert max(peak_megabytes(pid) - before[pid] for pid in workers) < 30


@pytest.mark.parametrize("how", ["refreshed", "discovered"])
def test_new_page_is_live_in_every_worker(bare_host, how):
    host, pages, new = bare_host, ScriptedSite(), "/preview/rye/"
    topics = dict(zip(LETTERS, ["flour dough crust"] * 4 + ["chain saddle pedal"] * 4, strict=True))
    pages.update(
        {
            url: f"<title>Page {url}</title><main>Page {url} is on {words}.</main>"
            for url, words in topics.items()
        }
    )

    def list_pages():
        urls = "".join(f"<url><loc>{host.origin}{url}</loc></url>" for url in pages if url.endswith("/"))
        pages["/sitemap.xml"] = (200, {"Content-Type": "application/xml"}, f"<urlset>{urls}</urlset>")

    with closing(pages):
        pages["/"] = "<title>Home</title><main>Welcome</main>"
        list_pages()
        host.configure(SITES=[host.origin], CRAWL_VIA={host.origin: pages.origin}, STRATEGY="blend")
        host.manage("migrate")
        host.manage("recommender_update")
        host.serve()
        workers = host.reach_workers(2)
        eventually(lambda: all(host.open_many("/a/", 8)))
        pages[new] = "<title>Rye</title><main>Rye flour gives a heavy dough and a dark crust.</main>"
        if how == "refreshed":
            host.manage("shell", "-c", f"from recommender_app import refresh; refresh([{new!r}])")
        else:
            list_pages()
        eventually(
            lambda: all(len(box) == 3 and set(box) < set(LETTERS[:4]) for box in host.open_many(new, 8)), 60
        )
        eventually(lambda: any(all(new in box for box in host.open_many(url, 8)) for url in LETTERS[:4]))
    assert not any(new in box for box in host.open_many("/h/", 8))
    assert len(host.sql("SELECT id FROM recommender_app_build")) == 1
    for pid in workers:
        assert not re.search("/(scipy|sklearn)/", Path(f"/proc/{pid}/maps").read_text())
