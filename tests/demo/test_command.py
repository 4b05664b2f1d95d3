"""The real `manage.py demo`, in a process of its own, because it has its own settings."""

import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser

COMMAND = [sys.executable, str(Path(__file__).parents[2] / "manage.py"), "demo"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def environment(data, port, site=""):
    return os.environ | {
        "DJANGO_SETTINGS_MODULE": "demo_site.settings",
        "DEMO_DATA": str(data),
        "DEMO_PORT": str(port),
        "DEMO_SITE": str(site),
    }


@contextmanager
def running_demo(data, port, site=""):
    log = data / "output.txt"
    with log.open("w") as output:
        process = subprocess.Popen(
            COMMAND,
            env=environment(data, port, site),
            stdout=output,
            stderr=output,
            # A suite that runs as a background job would pass on an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        deadline = time.monotonic() + 120
        while "Ctrl-C" not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
            yield client, log.read_text()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0, log.read_text()
    finally:
        process.kill()
        process.wait()


def refusal(data, port, site=""):
    result = subprocess.run(
        COMMAND, env=environment(data, port, site), capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


def links(response, within):
    return [link.attributes["href"] for link in LexborHTMLParser(response.text).css(f"{within} [href]")]


def stored_views(data):
    [database] = data.glob("*.sqlite3")
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute("SELECT COUNT(*) FROM recommender_app_view").fetchone()[0]


@pytest.fixture(scope="module")
def dutch(tmp_path_factory):
    with running_demo(tmp_path_factory.mktemp("demo"), free_port()) as demo:
        yield demo


@pytest.fixture
def visitor(dutch):
    client, _ = dutch
    client.cookies.clear()
    return client


@pytest.mark.parametrize("url", ["/oorzaken/duizeligheid/", "/praktische-problemen/vergoedingen/"])
def test_article_has_two_boxes_that_share_no_tip(visitor, url):
    page = visitor.get(url)
    first, second = (set(links(page, f"[data-name={name}]")) for name in ("see-also", "most-read"))
    assert (len(first), len(second), first & second) == (3, 5, set())


def test_cards_have_a_picture_a_summary_and_a_date(visitor):
    cards = LexborHTMLParser(visitor.get("/oorzaken/duizeligheid/").text).css(".recommender-card")
    assert len(cards) == 3
    for card in cards:
        assert visitor.get(card.css_first("img").attributes["src"]).headers["Content-Type"] == "image/svg+xml"
        assert card.css_first("p").text().endswith((".", "?"))
        assert re.fullmatch(r"\d+ [a-z]+ \d{4}", card.css_first("time").text())


def test_traffic_is_labelled_as_simulated(dutch):
    client, output = dutch
    assert "simulated" in output
    assert "gesimuleerde" in client.get("/").text


def test_every_link_resolves(visitor):
    pages = re.findall("<loc>(.*?)</loc>", visitor.get("/sitemap.xml").text)
    urls = {url for page in pages for url in links(visitor.get(page), "html") if not url.startswith("#")}
    assert len(urls) > len(pages) >= 60
    assert all(url.startswith("/") for url in urls)
    assert [url for url in urls if visitor.get(url, follow_redirects=True).status_code != 200] == []


def test_members_page_needs_the_printed_login(dutch, visitor):
    login = visitor.get("/leden/dossier/", follow_redirects=True)
    assert login.url.path == "/leden/inloggen/"
    user, password = re.search(r"user (\S+), password (\S+)\)", dutch[1]).groups()
    form = {"username": user, "password": password, "csrfmiddlewaretoken": visitor.cookies["csrftoken"]}
    assert visitor.post(login.url, data=form, follow_redirects=True).url.path == "/leden/dossier/"
    assert visitor.get("/admin/").status_code == 200


def test_questionnaire_and_search_hand_in_pages(visitor):
    visitor.get("/test-uzelf/")
    outcome = visitor.post(
        "/test-uzelf/", data={"trap": "on", "csrfmiddlewaretoken": visitor.cookies["csrftoken"]}
    )
    assert "/producten/traplift/" in links(outcome, "main")
    assert "data-handed" in outcome.text
    assert "data-handed" in visitor.get("/zoeken/?q=traplift").text


def test_search_finds_and_is_not_indexed(visitor):
    response = visitor.get("/zoeken/?q=traplift")
    assert links(response, "main")[0] == "/producten/traplift/"
    assert '<meta name="robots" content="noindex">' in response.text


def test_one_article_is_cached(visitor):
    assert visitor.get("/praktische-problemen/vergoedingen/").headers["Cache-Control"] == "max-age=60"


def test_unknown_address_gets_the_404_page(visitor):
    response = visitor.get("/nergens/")
    assert response.status_code == 404
    assert "Pagina niet gevonden" in response.text


def test_folder_is_served_with_tips_from_its_traffic(tmp_path, folder):
    with running_demo(tmp_path, free_port(), folder) as (client, _):
        page = client.get("/wiki/%C3%85land/")
        assert "Islands in the &lt;Baltic&gt;." in page.text
        assert links(page, "main") == ["/wiki/Finland/"]
        assert "/wiki/Ferry/" in links(page, ".recommender-box")
        assert '<html lang="sv">' in client.get("/sv/Sverige/").text
        assert client.get("/sitemap.xml").text.count("<loc>") == 6


def test_second_run_adds_no_traffic(tmp_path):
    port = free_port()
    with running_demo(tmp_path, port):
        first = stored_views(tmp_path)
    with running_demo(tmp_path, port) as (client, _):
        assert stored_views(tmp_path) == first > 0
        assert links(client.get("/oorzaken/duizeligheid/"), ".recommender-box")


def test_busy_port_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f"Can't serve on port {port}" in refusal(tmp_path, port)


def test_bad_port_is_explained(tmp_path):
    assert "DEMO_PORT must be a number" in refusal(tmp_path, "http")


def test_bad_folder_is_explained(tmp_path):
    assert "is not a site folder" in refusal(tmp_path, free_port(), tmp_path / "absent")
