"""Chromium, behind an nginx cache that ignores what the site says about caching."""

import getpass
import time
from itertools import takewhile

import httpx
import pytest

from tests.deployed.browser import box, follow, held_back, is_first_message, reported, stop_clock, visit
from tests.deployed.host import eventually, free_port
from tests.helpers import BROWSER, ENDPOINT, GOOGLEBOT

pytestmark = pytest.mark.services
TOP, AFTER_A = ["/a/", "/b/", "/c/"], ["/b/", "/c/", "/d/"]
NGINX = """
daemon off; user {user}; pid {folder}/nginx.pid; error_log stderr;
events {{}}
http {{
  log_format seen '$request_method $uri $upstream_cache_status $http_cookie';
  access_log {folder}/access.log seen;
  client_body_temp_path {folder}/body; proxy_temp_path {folder}/proxy; fastcgi_temp_path {folder}/other;
  uwsgi_temp_path {folder}/other; scgi_temp_path {folder}/other;
  proxy_cache_path {folder}/cache keys_zone=pages:1m;
  server {{
    listen 127.0.0.1:{port};
    add_header Content-Security-Policy "default-src 'self'; script-src 'self'; img-src data:";
    proxy_set_header Host $http_host;
    location /g/ {{ auth_basic {auth}; auth_basic_user_file /dev/null; proxy_pass {upstream}; }}
    location / {{
      proxy_pass {upstream};
      proxy_cache pages; proxy_cache_valid 200 1h;
      proxy_ignore_headers Cache-Control Expires Set-Cookie Vary;
    }}
  }}
}}
"""


def start_nginx(host, auth="off"):
    port = free_port()
    values = {
        "user": getpass.getuser(),
        "folder": host.folder,
        "port": port,
        "upstream": host.origin,
        "auth": auth,
    }
    (host.folder / "nginx.conf").write_text(NGINX.format(**values))
    host.start("nginx", "-c", host.folder / "nginx.conf", "-e", "stderr")
    eventually(lambda: httpx.get(f"http://127.0.0.1:{port}/plain/").is_success)
    return f"http://127.0.0.1:{port}"


@pytest.fixture
def new_visitor(chromium, host):
    """Opens a browser window of its own. The site is behind nginx unless delivery is inline."""
    contexts = []

    def new_visitor(**options):
        if not contexts:
            host.serve()
            is_inline = host.settings["RECOMMENDER"].get("DELIVERY") == "inline"
            host.front = host.origin if is_inline else start_nginx(host)
        contexts.append(chromium.new_context(**{"base_url": host.front, "user_agent": BROWSER} | options))
        return contexts[-1].new_page()

    yield new_visitor
    for context in contexts:
        context.close()


def stored(host):
    host.stop()
    return host.views()


@pytest.mark.parametrize("url", ["/h/", "/cached/", "/fragment/", "/gzip/", "/length/"])
def test_two_visitors_behind_a_cache_that_a_bot_filled(host, new_visitor, url):
    bot, first, second = new_visitor(user_agent=GOOGLEBOT), new_visitor(), new_visitor()
    for page in ("/a/", "/b/", url):
        visit(bot, page)
    visit(first, "/a/")
    visit(second, "/b/")
    assert (visit(first, url), visit(second, url), box(bot)) == (AFTER_A, ["/a/", "/c/", "/d/"], TOP)

    assert [view[:2] for view in stored(host)[2:]] == [(url, AFTER_A), (url, ["/a/", "/c/", "/d/"])]
    assert not bot.context.cookies()
    log = (host.folder / "access.log").read_text().splitlines()
    assert [line for line in log if line.startswith(f"GET {url}")] == [
        f"GET {url} {hit} -" for hit in ("MISS", "HIT", "HIT")
    ]
    assert not [line for line in log if line.startswith("GET") and "kijkook" in line]


@pytest.mark.parametrize("url", ["/cached/", "/fragment/"])
def test_inline_without_javascript(host, new_visitor, url):
    host.configure(DELIVERY="inline")
    first, second = new_visitor(java_script_enabled=False), new_visitor(java_script_enabled=False)
    for page, landing in ((first, "/a/"), (second, "/b/")):
        page.goto(landing)
        page.goto(url)
    assert (box(first), box(second)) == (AFTER_A, ["/a/", "/c/", "/d/"])
    first.locator(".recommender-box a").first.click()
    first.wait_for_url("/b/")
    first.reload()
    assert [clicked for _, _, clicked, _ in stored(host)] == [False] * 4 + [True, False]


def test_flat_page(host, new_visitor):
    from django.conf import settings

    host.configure(
        {
            "MIDDLEWARE": [
                *settings.MIDDLEWARE,
                "django.contrib.flatpages.middleware.FlatpageFallbackMiddleware",
            ]
        }
    )
    host.manage("shell", "-c", "FlatPage.objects.create(url='/flat/', title='Flat').sites.add(1)")
    page = new_visitor()
    visit(page, "/a/")
    assert visit(page, "/flat/") == AFTER_A


def test_reload_and_back_forward_cache_lose_no_view_and_invent_no_click(host, new_visitor):
    page = new_visitor()
    visit(page, "/h/")
    page.evaluate("addEventListener('pageshow', event => event.persisted && fetch('/restored/'))")
    follow(page, "/a/")
    reported(page, page.reload)
    for step, count in (("back", 4), ("forward", 5)):
        # Playwright loses sight of a page that is restored, so the database tells.
        page.evaluate(f"history.{step}()")
        eventually(lambda count=count: len(host.views()) == count)
    views = stored(host)
    assert [(path, clicked) for path, _, clicked, _ in views] == [
        ("/h/", False), ("/a/", True), ("/a/", False), ("/h/", False), ("/a/", False)
    ]  # fmt: skip
    assert len({session for *_, session in views}) == 1
    assert "GET /restored/" in (host.folder / "access.log").read_text()


def test_two_tabs_and_a_report_sent_twice(host, new_visitor):
    page = new_visitor()
    with page.expect_request(f"**{ENDPOINT}") as first_report:
        visit(page, "/h/")
    for url in ("/a/", "/b/"):
        with page.context.expect_event("response", lambda response: is_first_message(response.request)):
            page.locator(f'.recommender-box a[href="{url}"]').click(modifiers=["Control"])
    page.evaluate(
        "([url, body]) => fetch(url, {method: 'POST', body})", [ENDPOINT, first_report.value.post_data]
    )
    assert [(path, clicked) for path, _, clicked, _ in stored(host)] == [
        ("/h/", False),
        ("/a/", True),
        ("/b/", True),
    ]


def test_error_page_with_the_tag_is_no_view(host, new_visitor):
    page = new_visitor()
    assert page.goto("/a/?page=999").status == 404
    assert box(page)
    visit(page, "/b/")
    assert [path for path, *_ in stored(host)] == ["/b/"]


def test_changed_cookie_starts_a_new_session(host, new_visitor):
    page = new_visitor()
    visit(page, "/a/")
    [cookie] = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"], cookie["path"]) == (True, "Lax", ENDPOINT)
    page.context.add_cookies([cookie | {"value": cookie["value"][:-6]}])
    assert visit(page, "/h/") == TOP
    assert len({session for *_, session in stored(host)}) == 2


def test_global_privacy_control_leaves_no_cookie(host, new_visitor):
    page = new_visitor(extra_http_headers={"Sec-GPC": "1"})
    visit(page, "/h/")
    assert follow(page, "/a/") == AFTER_A
    assert not page.context.cookies()
    assert not stored(host)


def test_prefetched_page_counts_once_it_is_shown_and_a_fragment_never(host, new_visitor):
    page = new_visitor()
    visit(page, "/h/")
    page.evaluate("document.head.insertAdjacentHTML('beforeend', '<link rel=prefetch href=/a/>')")
    page.evaluate(
        """async () => {
          const html = await (await fetch('/b/', {headers: {'HX-Request': 'true'}})).text();
          document.body.append(document.createRange().createContextualFragment(html));
        }"""
    )
    eventually(lambda: "GET /a/" in (host.folder / "access.log").read_text())
    time.sleep(1.5)
    assert len(host.views()) == 1
    visit(page, "/a/")
    assert [path for path, *_ in stored(host)] == ["/h/", "/a/"]


def test_other_origin_cannot_report(host, new_visitor):
    page = new_visitor()
    page.goto(f"{host.origin}/plain/")
    report = (
        '{"id": "1", "url": "/a/", "referrer": "", "link": true, "boxes": [], "shown": [], "kept": false}'
    )
    with page.expect_response(f"**{ENDPOINT}") as response:
        page.evaluate(
            "([url, body]) => { fetch(url, {method: 'POST', mode: 'no-cors', body}) }",
            [host.front + ENDPOINT, report],
        )
    assert response.value.status == 403
    assert not stored(host)


@pytest.mark.parametrize("width", [320, 1280])
def test_swap_moves_nothing(host, new_visitor, width):
    (host.folder / "long.jsonl").write_text('{"url": "/d/", "title": "%s"}' % ("A very long title " * 12))
    host.manage("recommender_import", "--pages", "long.jsonl")
    host.manage("recommender_rebuild")
    page = new_visitor(viewport={"width": width, "height": 900})
    visit(page, "/a/")
    release = held_back(page, lambda: page.goto("/h/"))
    footer = page.locator("footer").bounding_box()
    assert (box(page), release()) == (TOP, AFTER_A)
    assert page.locator("footer").bounding_box() == footer


def test_section_behind_auth_basic_is_not_catalogued(bare_host):
    bare_host.manage("migrate")
    bare_host.serve()
    bare_host.configure(SITES=[start_nginx(bare_host, auth="members")])
    bare_host.manage("recommender_crawl")
    paths = {path for (path,) in bare_host.sql("SELECT path FROM recommender_app_page")}
    assert "/h/" in paths
    assert "/g/" not in paths


def test_arm_is_kept_behind_the_cache_and_no_box_leaves_no_blank(host, new_visitor):
    arms = '["popular", "none"]'
    host.sql(f"INSERT INTO recommender_app_experiment VALUES (1, 'Trial', '{arms}', '2026-01-01', NULL)")
    host.sql("UPDATE recommender_app_state SET experiment_id = 1")
    takes_room = {}
    for _ in takewhile(lambda _: len(takes_room) < 2, range(25)):
        page = new_visitor()
        stop_clock(page)
        tips = tuple(len(visit(page, url)) for url in ("/h/", "/g/", "/h/"))
        takes_room[tips] = page.locator(".recommender-slot").is_visible()
    assert takes_room == {(3, 3, 3): True, (0, 0, 0): False}


def test_search_hands_in_pages(host, new_visitor):
    host.configure(STRATEGY="manual")
    page = new_visitor()
    visit(page, "/search/?found=/g/&q=caf\u00e9+%26+thee")
    assert visit(page, "/a/") == ["/g/"]
    assert visit(new_visitor(), "/a/") == []
