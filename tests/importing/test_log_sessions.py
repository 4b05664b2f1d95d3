import random
from dataclasses import replace
from itertools import permutations

import pytest

from recommender_app.importing import views
from recommender_app.models import Page, View, ViewRow
from tests.helpers import BROWSER
from tests.importing.logs import PAGES, START, Hit, log, stored_sessions, traffic

pytestmark = pytest.mark.usefixtures("catalogue")
HOUR = 3600


def rows():
    return sorted(View.objects.values_list("session", "key", "time", "page"))


def spots(sessions):
    return sorted(view for session in sessions for view in session)


def record(*seconds):
    page = Page.objects.get(path="/a/").pk
    View.insert([ViewRow(1, second, int(START.timestamp() + second) * 1000, page) for second in seconds])


def test_session_is_one_address_and_agent_without_a_gap_over_30_minutes(feed):
    others = [Hit(1, address="2001:db8::1"), Hit(2, agent=BROWSER + " Edg/140")]
    feed(log([Hit(0), *others, Hit(1800, "/b/"), Hit(3601, "/c/")]))
    assert stored_sessions() == [[(0, "/a/"), (1800, "/b/")], [(1, "/a/")], [(2, "/a/")], [(3601, "/c/")]]


def test_change_of_offset_and_lines_out_of_order(feed):
    feed(log([Hit(20, "/b/", offset=2), Hit(0, "/a/", offset=2), Hit(40, "/c/", offset=1)]))
    assert stored_sessions() == [[(0, "/a/"), (20, "/b/"), (40, "/c/")]]


def test_views_within_a_second_keep_their_order_across_files(feed):
    feed(log([Hit(5, "/b/"), Hit(9, "/a/")]), log([Hit(0, "/a/"), Hit(5, "/d/"), Hit(5, "/c/")]))
    assert [path for _, path in stored_sessions()[0]] == ["/a/", "/d/", "/c/", "/b/", "/a/"]


def test_rotated_and_overlapping_files_in_any_order_give_the_same_rows(feed):
    hits, sessions = traffic(random.Random(1), visitors=40, seconds=20)
    outcomes = []
    for parts in permutations([hits[:40], hits[40:90], hits[70:]]):
        View.objects.all().delete()
        feed(*map(log, parts))
        outcomes.append(rows())
    assert stored_sessions() == sessions
    assert outcomes == outcomes[:1] * 6


def test_same_file_twice_changes_nothing(feed):
    text = log(traffic(random.Random(1), visitors=60, seconds=8)[0])
    feed(text, text)
    before = rows()
    assert "0 are new" in feed(text)
    assert rows() == before


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_files_in_separate_commands_give_the_same_sessions(feed, seed):
    dice = random.Random(seed)
    hits, sessions = traffic(dice, visitors=60, seconds=400)
    spans = [(0, 300), (200, 500), (400, 700), (600, 2000)]  # no visitor pauses longer than the overlap
    for first, last in dice.sample(spans, len(spans)):
        feed(log(hit for hit in hits if first <= hit.second <= last))
    assert stored_sessions() == sessions


@pytest.mark.parametrize("seed", range(5))
def test_any_pieces_of_a_busy_log_never_count_a_view_twice(feed, seed):
    dice = random.Random(seed)
    hits, sessions = traffic(dice, visitors=60, seconds=12)
    for _ in range(4):
        start = dice.randrange(len(hits))
        feed(log(hits[start : start + dice.randrange(80)]))
    feed(log(hits))
    assert spots(stored_sessions()) == spots(sessions)


def test_session_that_separate_commands_split_is_joined_once_both_files_are_given(feed):
    older, newer = log([Hit(0, "/a/")]), log([Hit(60, "/b/")])
    feed(newer)
    feed(older)
    assert stored_sessions() == [[(0, "/a/")], [(60, "/b/")]]
    assert "0 are new" in feed(older, newer)
    assert stored_sessions() == [[(0, "/a/"), (60, "/b/")]]


def test_log_that_grew_goes_on_with_visitors_who_came_in_together(feed):
    hits = [Hit(0), Hit(0, address="192.0.2.2"), Hit(9, "/b/"), Hit(9, "/c/", "192.0.2.2")]
    feed(log(hits[:2]))
    feed(log(hits))
    assert stored_sessions() == [[(0, "/a/"), (9, "/b/")], [(0, "/a/"), (9, "/c/")]]


def test_chance_meeting_with_another_servers_visitor_joins_no_sessions(feed):
    feed(log([Hit(10, "/a/"), Hit(20, "/b/")]))
    feed(log(Hit(second, url, "192.0.2.2") for second, url in [(0, "/c/"), (10, "/a/"), (30, "/d/")]))
    assert stored_sessions() == [[(0, "/c/"), (30, "/d/")], [(10, "/a/"), (20, "/b/")]]


def test_interrupted_import_is_completed_by_the_next(feed, monkeypatch):
    hits, sessions = traffic(random.Random(1), visitors=60, seconds=400)
    store_rows = views.store_rows
    with monkeypatch.context() as patch:
        patch.setattr(views, "store_rows", lambda rows, *others: store_rows(rows.head(77), *others))
        feed(log(hits))
    assert f"{len(hits) - 77} are new" in feed(log(hits))
    assert stored_sessions() == sessions


def test_nothing_stored_depends_on_who_the_clients_are(feed):
    hits = traffic(random.Random(1), visitors=60, seconds=8)[0]
    feed(log(hits))
    before = rows()
    View.objects.all().delete()
    disguised = [
        replace(
            hit, address=hit.address.replace("198.", "9.").replace("db8", "a"), agent=hit.agent + " Edg/1"
        )
        for hit in hits
    ]
    feed(log(disguised))
    assert rows() == before


def test_session_ids_are_spread_over_63_bits(feed):
    feed(log(Hit(number, PAGES[0], f"2001:db8::{number:x}") for number in range(1600)))
    shards = [session >> 60 for session, *_ in rows()]
    assert all(140 < shards.count(shard) < 260 for shard in range(8))


def test_only_the_time_before_recording_and_long_gaps_in_it_are_imported(feed):
    record(10 * HOUR + 2, 12 * HOUR + 2, 60 * HOUR + 2)
    summary = feed(log(Hit(hour * HOUR) for hour in (9, 10, 11, 12, 30, 60, 61)))
    assert "4 skipped: from a period that the site recorded itself" in summary
    imported = View.objects.filter(imported=True).order_by("time").values_list("time", flat=True)
    assert [(time / 1000 - START.timestamp()) / HOUR for time in imported] == [9, 30, 61]


def test_recording_on_one_site_leaves_the_log_of_another_alone(feed, configure):
    Page.objects.update(site="example.org")
    Page.objects.filter(path="/b/").update(site="example.net")
    configure(SITES=["https://example.org", "https://example.net"])
    record(0)
    assert "1 are new" in feed(log([Hit(0, "/a/"), Hit(0, "https://example.net/b/")]))
