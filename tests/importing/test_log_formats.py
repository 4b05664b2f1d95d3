import gzip
import io
import json
import locale
import random
import re
from contextlib import suppress

import pytest
from django.core.management import CommandError
from django.utils import translation

from recommender_app.catalogue import files
from recommender_app.importing.logs import reader
from recommender_app.models import View
from tests.helpers import BROWSER, GOOGLEBOT, run
from tests.importing import logs
from tests.importing.logs import Hit, combined, common, log, stored_sessions, traffic

pytestmark = pytest.mark.usefixtures("catalogue")
VISIT, SESSION = [Hit(0, "/a/"), Hit(60, "/b/")], [(0, "/a/"), (60, "/b/")]
APACHE = r"%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\""
NGINX = """log_format  main  '$remote_addr - $remote_user [$time_local] "$request" '  # it's stock
                      '$status $body_bytes_sent "$http_referer" '
                      '"$http_user_agent"';"""


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(files, "BLOCK", 2000)
    monkeypatch.setattr(reader, "BLOCKS_PER_BATCH", 2)


@pytest.mark.parametrize("style", [common, *logs.WITH_AGENT])
def test_any_traffic_reads_back(feed, style, small_blocks):
    hits, sessions = traffic(random.Random(style.__name__), visitors=30, seconds=3000)
    feed(log(hits, style))
    assert stored_sessions() == sessions


@pytest.mark.parametrize("style", [common, *logs.WITH_AGENT])
def test_any_damage_costs_only_its_own_line_and_is_accounted_for(feed, style):
    dice = random.Random(style.__name__)
    damaged = []
    for number in range(300):
        line = style(Hit(9000 + number, address=f"203.0.{number % 100}.{number // 100}")).encode()
        cut = dice.randrange(len(line))
        junk = dice.choice([b'"', b"\\", b" ", b"\t", b"\xff", b"\0", b"\x1b", b"[", b"9" * 30, b""])
        damaged.append(line[:cut] + junk + dice.choice([b"", line[cut + 1 :]]) + b"\n")
    summary = feed(log(VISIT, style).encode() + b"".join(damaged))
    lines, kept = map(int, re.match(r"Read (\d+) lines and kept (\d+)", summary).groups())
    assert lines == kept + sum(map(int, re.findall(r"(\d+) skipped", summary))) >= 302
    assert SESSION in stored_sessions()
    assert summary.replace("\n", "").isprintable()
    assert "203.0." not in summary and "Mozilla" not in summary


@pytest.mark.parametrize("style", logs.WITH_AGENT)
def test_agent_method_and_status_are_read(feed, style):
    others = [Hit(1, agent=GOOGLEBOT), Hit(2, agent="-"), Hit(3, method="POST"), Hit(4, status=404)]
    assert "2 skipped: from a bot" in feed(log(VISIT + others, style))
    assert stored_sessions() == [SESSION]


@pytest.mark.parametrize("style", [combined, logs.iis, logs.cloudfront, logs.caddy])
def test_query_that_names_a_page(feed, configure, style):
    configure(PAGE_PARAMETERS=["p"])
    feed(log([Hit(url="/a/?x=1&p=2")], style).replace("&", "\\u0026"), options=["--add-pages"])
    assert stored_sessions() == [[(0, "/a/?p=2")]]


@pytest.mark.parametrize(
    "first",
    [
        combined(Hit(address="192.0.2.1, 10.0.0.7")),
        combined(Hit(address="192.0.2.1,10.0.0.7")),
        combined(Hit(address="192.0.2.1:50123")),
        logs.vhost(Hit(address="192.0.2.1, 10.0.0.7")),
        combined(Hit(url="http://example.org/a/")),
        combined(Hit()).replace("- -", "- Jan de Vries"),
        combined(Hit()).replace(" HTTP/1.1", ""),
        combined(Hit()) + ' "10.0.0.5:8000" 0.003',
        "\ufeff" + combined(Hit()) + " \r",
    ],
)
def test_spellings_of_one_client(feed, first):
    feed(f"{first}\n{combined(VISIT[1])}")
    assert stored_sessions() == [SESSION]


def test_escaped_bytes_in_an_address(feed):
    feed(log([Hit(url=r"/caf\xC3\xA9/"), Hit(5, "/café/")]))
    assert stored_sessions() == [[(0, "/caf%C3%A9/"), (5, "/caf%C3%A9/")]]


@pytest.mark.parametrize("cut", [20, 73, -10])
def test_bad_request_and_cut_last_line_are_skipped_with_a_reason(feed, cut):
    bad_request = f'192.0.2.9 - - [{Hit().stamp}] "-" 400 0 "-" "-"\n'
    summary = feed(log(VISIT) + bad_request + combined(Hit(70, "/c/"))[:cut])
    assert "1 skipped: an error, such as access.log.0, line 3" in summary
    assert "1 skipped: cut off, or not in the log's format, such as access.log.0, line 4" in summary
    assert stored_sessions() == [SESSION]


def test_oct_under_a_dutch_locale(feed):
    before = locale.setlocale(locale.LC_TIME)
    with suppress(locale.Error):
        locale.setlocale(locale.LC_TIME, "nl_NL.UTF-8")
    try:
        with translation.override("nl"):
            feed(log(VISIT))
    finally:
        locale.setlocale(locale.LC_TIME, before)
    assert stored_sessions() == [SESSION]


def test_fields_change_within_a_file(feed, small_blocks):
    later = "#Fields: time date cs-uri-stem c-ip sc-status CS(User-Agent)\n"
    later += f"12:01:00 2026-10-14 /b/ 192.0.2.1 200 {BROWSER.replace(' ', '+')}\n"
    feed(log([VISIT[0], *[Hit(url="/x.css")] * 50], logs.iis) + later)
    assert stored_sessions() == [SESSION]


@pytest.mark.parametrize(
    "time",
    [1791979200, 1791979200000.5, 1791979200 * 10**9, "2026-10-14T14:00:00.000+0200", "2026/10/14 12:00:00"],
)
def test_time_formats_of_caddy(feed, time):
    feed(
        '{"level":"info","ts":1,"msg":"started"}\n' + json.dumps(json.loads(logs.caddy(Hit())) | {"ts": time})
    )
    assert stored_sessions() == [[(0, "/a/")]]


@pytest.mark.parametrize(
    "pasted",
    [
        APACHE,
        APACHE.replace("\\", ""),
        f'"{APACHE}"',
        f'  LogFormat "{APACHE}" combined',
        f'LogFormat "{APACHE}" combined'.replace("%>s", "\\\n%>s"),
        f'CustomLog "logs/access log" "{APACHE}"',
        NGINX,
        NGINX.removeprefix("log_format  main"),
        '$remote_addr - $remote_user [$time_local] "$request" ${status} $bytes_sent "-" "$http_user_agent"',
        "combined",
    ],
)
def test_format_as_people_paste_it(feed, pasted):
    hits, sessions = traffic(random.Random(1), visitors=8, seconds=3000)
    feed(log([*hits, Hit(agent=GOOGLEBOT)]), options=["--log-format", pasted])
    assert stored_sessions() == sessions


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        (r"%{%Y-%m-%d %H:%M:%S}t\t%a\t%m\t%U%q\t%s 100%%", "2026-10-14 14:00:00\t::1\tGET\t/a/?x\t200 100%"),
        (
            "[%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t] %h %r",
            "[14/Oct/2026 09:00:00.120 -0300] ::1 GET /a/ HTTP/2",
        ),
        ("%{end:usec}t %{X-Forwarded-For}i %!200{Referer}i %U", "1791979200000000 192.0.2.1, 10.0.0.1 - /a/"),
        (
            "$msec|$remote_addr|$scheme://$host$uri$is_args$args",
            "1791979200.000|::1|https://example.org/a/?x",
        ),
        (
            "$time_iso8601 $remote_addr $request_uri $http_user_agent",
            f"2026-10-14T12:00:00Z ::1 /a/ {BROWSER}",
        ),
        ('"$remote_addr" "$msec" "$request_uri"', '"::1" "1791979200.000" "/a/"'),
        (
            """log_format j escape=json '{"t":"$time_local",' '"a":"$remote_addr","s":$status,"":"$uri"}';""",
            '{"t":"14/Oct/2026:12:00:00 +0000","a":"::1","s":200,"":"/a/"}',
        ),
    ],
)
def test_format_of_a_sites_own(feed, pattern, line):
    feed(line, options=[f"--log-format={pattern}"])
    assert stored_sessions() == [[(0, "/a/")]]


def test_any_order_of_variables_reads_back(feed):
    dice = random.Random(1)
    for number in range(20):
        hit = Hit(number * 4000, address="2001:db8::1")
        values = {"$remote_addr": hit.address, "$time_local": hit.stamp, "$request": "GET /a/ HTTP/1.1"}
        values |= {"$status": "200", '"$http_user_agent"': f'"{BROWSER}"', "$request_time": "0.5"}
        names, between = dice.sample(list(values), len(values)), dice.choice([" ", "\t", "|", " - ", ";"])
        feed(between.join(map(values.get, names)), options=["--log-format", between.join(names)])
    assert stored_sessions() == [[(number * 4000, "/a/")] for number in range(20)]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input(monkeypatch, pack):
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(pack(log(VISIT).encode()))))
    )
    run("recommender_import", "-")
    assert stored_sessions() == [SESSION]


def test_logs_a_csv_and_an_empty_file_in_one_command(feed):
    table = "session,time,url\n1,2026-10-14T12:05:00Z,/c/\n"
    feed(gzip.compress(log(VISIT[:1]).encode()), "", table, log(VISIT[1:], logs.caddy), log([], logs.iis))
    assert stored_sessions() == [SESSION, [(300, "/c/")]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2026/10/14 [error] client: 192.0.2.1", r"no log in a known format.*--log-format.*'x \[x\] x x'"),
        ('{"url": "/a/", "title": "A"}', "add --pages"),
        (f"[\n  {logs.caddy(Hit())}\n]", "one JSON array"),
        ("#Fields: date time cs-uri-stem\n", "line 1: #Fields: lacks the client's address"),
        (log(VISIT) + "x" * 70_000 + "\n", "line 3: longer than the limit"),
        (gzip.compress(log(VISIT).encode())[:-12], "cannot be read"),
        (log(VISIT).encode("utf-16"), "not UTF-8"),
    ],
    ids=range(7),
)
def test_refused_file_leaves_nothing_of_any_file(feed, text, message):
    with pytest.raises(CommandError, match=message):
        feed(log(VISIT), text)
    assert not View.objects.exists()


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (' - [] "" ', "lacks the client's address.*shell"),
        ("%h %r", "lacks the time"),
        ("%t %h %r", "does not match --log-format"),
        ("%h %{%Q}t %r", "cannot be read back|does not match"),
        ("%h" * 3000, "longer than the limit"),
    ],
    ids=range(5),
)
def test_refused_format(feed, pattern, message):
    with pytest.raises(CommandError, match=message):
        feed(log(VISIT), options=["--log-format", pattern])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_endless_line_is_refused_before_much_is_read(monkeypatch, pack):
    source = io.BytesIO(pack(b"x" * 2**20) * (300 if pack is gzip.compress else 3))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(source, 512)))
    with pytest.raises(CommandError, match="line 1: longer than the limit"):
        run("recommender_import", "-")
    assert source.read()


@pytest.mark.parametrize("prefix", ["Dec 10 10:00:00 web1 nginx: ", "web-1  | "])
@pytest.mark.parametrize("style", [combined, logs.vhost])
def test_words_of_syslog_or_docker_in_front(feed, prefix, style):
    hits, sessions = traffic(random.Random(1), visitors=10, seconds=3000)
    feed(log(hits, lambda hit: prefix + style(hit)))
    assert stored_sessions() == sessions


def test_stray_json_line_costs_only_itself(feed):
    feed('{"level": "info"}\n' + log(VISIT))
    assert stored_sessions() == [SESSION]


def test_summary_names_the_filters_that_a_log_does_not_allow(feed):
    summary = feed('{"ip": "192.0.2.1", "time": "2026-03-14T15:30:00Z", "url": "/a/", "outcome": 404}\n')
    assert "no user agents" in summary and "errors count as views" in summary
    assert "A log" not in feed(log(VISIT))


def test_line_from_the_future_is_skipped(feed):
    assert "in the future" in feed(log([*VISIT, Hit(50 * 365 * 86_400, "/a/")]))
    assert stored_sessions() == [SESSION]
