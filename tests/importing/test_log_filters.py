import random
import re

import polars as pl
import pytest
from crawlerdetect.providers import crawlers
from django.core.management import CommandError

from recommender_app.importing.logs.bots import Bots
from recommender_app.importing.logs.hosts import site_for
from recommender_app.models import View
from recommender_app.tracking.visitors import is_bot
from tests.helpers import BROWSER, GOOGLEBOT, run, write_pages
from tests.importing import logs
from tests.importing.logs import PAGES, Hit, log, stored_sessions

ONE, TWO = ["https://www.example.org"], ["https://www.example.org", "https://example.net"]


def crowd(proxies, agents=20):
    return [
        Hit(
            number * 9,
            address=proxies[number % len(proxies)],
            agent=f"{BROWSER} Edg/{number % agents}",
            forwarded=f"198.51.100.{number}, 10.0.0.9",
        )
        for number in range(100)
    ]


@pytest.mark.parametrize(
    ("hit", "reason"),
    [
        (Hit(url="/logo.PNG?v=2"), "an image, script or other file"),
        (Hit(url="/leden/"), "not a page in the catalogue"),
        (Hit(status=500), "an error"),
        (Hit(status=301), "a redirect"),
        (Hit(status=206), "not a whole page"),
        (Hit(method="HEAD"), "not a GET request"),
        (Hit(agent=GOOGLEBOT), "from a bot"),
        (Hit(address="-"), "the client's address is missing"),
        (Hit(second=-2e9), "in the future, or the time cannot be read"),
    ],
)
def test_line_is_skipped_with_its_reason(catalogue, feed, hit, reason):
    assert f"1 skipped: {reason}, such as access.log.0, line 2" in feed(log([Hit(1, status=304), hit]))
    assert stored_sessions() == [[(1, "/a/")]]


def test_logged_prefetch_is_no_view(catalogue, feed):
    assert "1 skipped: a prefetch" in feed(logs.caddy(Hit(), **{"Sec-Purpose": ["prefetch;prerender"]}))


def test_log_with_a_dash_for_every_agent_is_not_all_bots(catalogue, feed):
    assert "2 are new" in feed(log([Hit(0, agent="-"), Hit(9, agent="-")], logs.traefik_text))


@pytest.mark.parametrize(
    "name",
    [
        "Perplexity-User",
        "ChatGPT-User",
        "Claude-User",
        "MistralAI-User",
        "meta-externalfetcher",
        "meta-externalagent",
        "Google-Agent",
        "GoogleAgent-Mariner",
        "Gemini-Deep-Research",
        "Manus-User",
        "Devin",
    ],
)
def test_ai_agent_is_a_bot_in_logs_and_live(name):
    agent = f"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; {name}/1.0)"
    assert is_bot(agent)
    assert Bots().among(pl.Series([agent, BROWSER])) == [agent]


def test_bots_are_those_that_the_middleware_knows():
    names = [re.sub(r"[\\^$]", "", pattern) for pattern in random.Random(1).sample(crawlers.data, 150)]
    agents = [
        *names,
        *(f"{BROWSER} {name}" for name in names),
        BROWSER,
        "Yandex/1",
        "YandexSearch/1",
        "cubot",
    ]
    assert set(Bots().among(pl.Series(agents))) == set(filter(is_bot, agents))


@pytest.mark.parametrize(
    "crawl",
    [
        [Hit(0, "/robots.txt"), Hit(30)],
        [Hit(0, "/robots.txt", status=404), Hit(30)],
        [Hit(number * 2, PAGES[number % 5]) for number in range(21)],
        [Hit(number * 600, PAGES[number % 5]) for number in range(201)],
    ],
    ids=["robots.txt", "missing robots.txt", "fast", "tireless"],
)
def test_client_that_behaves_like_a_crawler(catalogue, feed, crawl):
    readers = [Hit(second, address=f"198.51.100.{one}") for one in range(12) for second in range(0, 60, 3)]
    assert f"{len(crawl)} skipped: from a client that behaves like a crawler" in feed(log(crawl + readers))
    assert View.objects.count() == len(readers)


@pytest.mark.parametrize(
    "hits",
    [crowd(["127.0.0.1"]), crowd(["127.0.0.1"], agents=1), crowd(["10.0.0.1", "10.0.0.2", "10.0.0.3"])],
)
def test_log_of_a_proxys_address_is_refused_with_cause_and_remedy(catalogue, feed, hits):
    with pytest.raises(CommandError, match=r"a proxy.*real_ip_header.*X-Forwarded-For"):
        feed(log(hits))
    assert not View.objects.exists()


@pytest.mark.parametrize(
    "style", [logs.nginx_main, logs.nginx_json, logs.caddy, logs.traefik, logs.cloudfront]
)
def test_logged_forwarded_address_tells_visitors_apart(catalogue, feed, style):
    feed(log(crowd(["127.0.0.1"]), style))
    assert len(stored_sessions()) == 100


def test_one_greedy_crawler_is_no_proxy(catalogue, feed):
    readers = [Hit(address=f"198.51.100.{number}") for number in range(15)]
    assert "15 are new" in feed(log([*map(Hit, range(500)), *readers]))


@pytest.mark.parametrize(
    ("sites", "host", "site"),
    [
        ([], "anything.example", ""),
        (ONE, "EXAMPLE.org:443", "www.example.org"),
        (ONE, "web:8000", "www.example.org"),
        (ONE, "10.0.0.5", "www.example.org"),
        (ONE, "d111.cloudfront.net", "www.example.org"),
        (ONE, "shop.example.org", None),
        (TWO, "www.example.net", "example.net"),
        (TWO, None, "www.example.org"),
        (TWO, "web:8000", None),
        (["http://localhost:8001", "http://localhost:8002"], "localhost:8002", "localhost:8002"),
    ],
)
def test_site_for_a_host(configure, sites, host, site):
    configure(SITES=sites)
    assert site_for(host) == site


def test_inner_address_of_the_crawl_names_its_site(configure):
    configure(SITES=TWO, CRAWL_VIA={"https://example.net": "http://web:8000"})
    assert site_for("web:8000") == "example.net"


@pytest.fixture
def two_sites(db, configure, tmp_path):
    configure(SITES=TWO)
    run(
        "recommender_import", "--pages", write_pages(tmp_path / "pages.jsonl", [f"{site}/a/" for site in TWO])
    )
    return lambda: list(View.objects.order_by("time").values_list("page__site", flat=True))


@pytest.mark.parametrize("style", logs.WITH_HOST)
def test_host_chooses_among_sites(two_sites, feed, style):
    hits = [Hit(0, host="example.net"), Hit(1, host="www.example.org"), Hit(2, host="example.com")]
    assert re.search(r"1 skipped: for a host that is not in SITES.*example\.com", feed(log(hits, style)))
    assert two_sites() == ["example.net", "www.example.org"]


def test_site_option_overrules_the_host(two_sites, feed):
    feed(log([Hit(host="old.example")], logs.vhost), options=["--site", "example.net"])
    assert two_sites() == ["example.net"]
    with pytest.raises(CommandError, match="not one of the SITES"):
        feed("", options=["--site", "example.com"])
