"""A visitor at an unknown address makes the app look for new pages, but not in a web worker."""

import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from tests.deployed.host import eventually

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
