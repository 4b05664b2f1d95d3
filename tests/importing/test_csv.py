import bz2
import random
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import CommandError

from recommender_app.importing.times import read_time
from recommender_app.models import View
from tests.helpers import run, write_pages

CLEAN = "session,time,url\n1,2026-03-14T15:30:00+01:00,/a/\n1,2026-03-14T15:31:00+01:00,/b/\n"
MOMENT = int(datetime(2026, 3, 14, 14, 30, tzinfo=UTC).timestamp() * 1000)


@pytest.fixture
def load(db, tmp_path):
    run("recommender_import", "--pages", write_pages(tmp_path / "pages.jsonl", ["/a/", "/b/"]))

    def load(text, *options):
        (tmp_path / "views.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return run("recommender_import", tmp_path / "views.csv", *options)

    return load


def stored():
    return list(View.objects.order_by("time").values_list("time", "page__path"))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("session,time,url", '"Session","TIME","Url"'),
        "Export of views,,\n,,\n" + CLEAN + "\n,,\n",
        CLEAN + CLEAN.partition("\n")[0],
        "url,note,time,session\n/a/,x,2026-03-14 15:30,1\n"
        "https://example.org/b/?utm_source=x,,2026-03-14 15:31,1",
    ],
)
def test_files_as_people_save_them(load, text):
    load(text)
    assert stored() == [(MOMENT, "/a/"), (MOMENT + 60_000, "/b/")]


@pytest.mark.parametrize(
    "time",
    [
        "2026-03-14T14:30:00Z",
        "2026-03-14 14:30:00 UTC",
        "2026/03/14 15:30",
        "14-03-2026 15:30:00",
        "14.3.2026 15:30",
        "3/14/2026 3:30 PM",
        "3/14/26 3:30 p.m.",
        "14 Mar 2026 15:30",
        "March 14, 2026 3:30:00 pm",
        "14/Mar/2026:16:30:00 +0200",
        str(MOMENT // 1000),
        str(MOMENT),
        "46095.6458333333",
    ],
)
def test_date_spellings(load, time):
    load(f'session,time,url\n1,"{time}",/a/')
    assert stored() == [(MOMENT, "/a/")]


def test_ambiguous_date_needs_a_later_line_or_an_option(load):
    ambiguous = "session,time,url\n1,03/04/2026 10:00,/a/\n"
    with pytest.raises(CommandError, match=r"line 2: '03/04/2026 10:00' is ambiguous.*--date-order"):
        load(ambiguous)
    load(ambiguous + "2,13/04/2026 10:00,/b/")
    assert "0 are new" in load(ambiguous, "--date-order", "dmy")
    assert datetime.fromtimestamp(stored()[0][0] / 1000, UTC).month == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "2,yesterday,/a/", "line 4: the time 'yesterday'"),
        (CLEAN + "2,2026-03-14 15:30:00 CET,/a/", "line 4: the time"),
        (CLEAN + "2,Sat Mar 14 15:30:00 2026,/a/", "line 4: the time"),
        (CLEAN + "2,26-03-14 15:30,/a/", "line 4: the time"),
        (CLEAN + "2,31/02/2026 10:00,/a/", "line 4: the time"),
        (CLEAN + "2,13/04/2026 10:00,/a/\n2,04/13/2026 10:00,/a/", "line 5: .* another order"),
        (CLEAN + ",2026-03-14,/a/", "line 4: the session is missing"),
        (CLEAN + "#N/A,2026-03-14,/a/", "line 4: the session is missing"),
        (CLEAN.encode() + b"2,2026-03-14,/caf\xe9/", "line 4: not UTF-8"),
        (CLEAN + "2,2026-03-14,/a,b/", "line 4: more fields"),
        (CLEAN + '2,2026-03-14,"/a/', "line 4: unexpected end"),
        (CLEAN + "x" * 70_000, "line 4: longer than the limit"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"\x1f\x8b cut off", "cannot be read"),
        ("visitor,when,page\n", "no header row"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_refused_file_names_the_cause_and_leaves_nothing(load, text, message):
    with pytest.raises(CommandError, match=message):
        load(text)
    assert stored() == []


def test_same_or_overlapping_file_adds_nothing_twice(load):
    load(CLEAN)
    assert "0 are new" in load(CLEAN)
    assert "1 are new" in load(CLEAN + "1,2026-03-14T15:32:00+01:00,/a/")
    assert len(stored()) == 3


def test_views_within_one_minute_keep_their_order(load):
    load("session,time,url\n" + "".join(f"1,2026-03-14 15:30,/{page}/\n" for page in "bab"))
    assert [path for _, path in stored()] == ["/b/", "/a/", "/b/"]


def test_unknown_addresses_are_counted_and_not_stored(load):
    assert "1 skipped: not a page in the catalogue" in load(CLEAN + "1,2026-03-14 15:32,/leden/")
    assert len(stored()) == 2


def test_empty_catalogue_says_to_crawl_first(db, tmp_path):
    (tmp_path / "views.csv").write_text(CLEAN)
    with pytest.raises(CommandError, match="recommender_crawl first"):
        run("recommender_import", tmp_path / "views.csv")


def test_any_written_time_reads_back_and_any_damage_is_a_value_error():
    dice = random.Random(1)
    layouts = ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d %b %Y %H:%M:%S %z"]
    for _ in range(1000):
        moment = datetime(2000, 1, 1, tzinfo=UTC) + timedelta(seconds=dice.randrange(10**9))
        text = moment.strftime(dice.choice(layouts))
        assert moment.timestamp() * 1000 in read_time(text, UTC)
        cut = dice.randrange(len(text))
        try:
            assert any(read_time(text[:cut] + dice.choice("9/ :x-") + text[cut + 1 :], UTC))
        except ValueError:
            continue


@pytest.mark.parametrize(
    ("row", "cause"),
    [("2,2092-03-14 15:30,/a/", "in the future"), ("1.23457E+18,2026-03-14 15:30,/a/", "has rounded")],
)
def test_slip_that_would_spoil_the_figures_is_refused(load, row, cause):
    with pytest.raises(CommandError, match=f"line 4: .*{cause}"):
        load(CLEAN + row)
    assert stored() == []


def test_site_option_takes_in_a_former_domain(load, settings):
    settings.RECOMMENDER = settings.RECOMMENDER | {"SITES": ["https://new.example"]}
    load(CLEAN.replace(",/", ",https://old.example/"), "--site", "new.example")
    assert len(stored()) == 2


def test_archive_that_is_not_gzip_says_to_unpack_it(load):
    with pytest.raises(CommandError, match="Unpack it"):
        load(bz2.compress(CLEAN.encode()))
