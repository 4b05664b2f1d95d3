import subprocess
import sys
import time

import pytest
from django.core.management import CommandError

from recommender_app.importing import views
from recommender_app.jobs.imports import import_views
from recommender_app.models import Page, State, Status, View, ViewRow
from tests.helpers import GOOGLEBOT, run, write_pages
from tests.importing.logs import START, Hit, log, stored_sessions

TABLE = "session,time,url\n1,2026-10-14T12:05:00Z,/c/\n"


def everything():
    return [list(model.objects.values()) for model in (Page, State, View)]


def test_empty_catalogue_says_to_crawl_first(feed):
    with pytest.raises(CommandError, match="recommender_crawl first"):
        feed(log([Hit()]))


def test_add_pages_makes_pages_of_what_people_read(feed, configure):
    configure(EXCLUDE=["^/admin/"])
    unwanted = [
        Hit(url="/x.css"),
        Hit(url="/admin/"),
        Hit(url="/gone/", status=404),
        Hit(0, "/b/", agent=GOOGLEBOT),
    ]
    summary = feed(log([Hit(0, "/v1.2"), Hit(5, "/x.html?q=1"), *unwanted]), TABLE, options=["--add-pages"])
    assert "3 addresses are new pages" in summary
    assert Page.objects.count() == 3
    assert stored_sessions() == [[(0, "/v1.2"), (5, "/x.html")], [(300, "/c/")]]


def test_add_pages_leaves_known_addresses_as_they_are(catalogue, feed):
    Page.objects.filter(path="/b/").update(status=Status.PRIVATE)
    before = list(Page.objects.values())
    assert "1 are new" in feed(log([Hit(0, "/a/"), Hit(5, "/b/")]), options=["--add-pages"])
    assert list(Page.objects.values()) == before


def test_add_pages_is_refused_for_a_real_site(feed, configure):
    configure(SITES=["https://example.org"])
    with pytest.raises(CommandError, match="refused while SITES is set"):
        feed(log([Hit()]), options=["--add-pages"])


def test_refused_file_adds_no_pages(feed):
    with pytest.raises(CommandError):
        feed(log([Hit()]), "nonsense", options=["--add-pages"])
    assert not Page.objects.exists()


@pytest.mark.parametrize(("sites", "options"), [([], ["--add-pages"]), (["https://example.org"], [])])
def test_dry_run_stores_nothing_and_foretells_the_summary(catalogue, feed, configure, sites, options):
    feed(log([Hit(0)]), log([Hit(9000)]), TABLE)
    configure(SITES=sites)
    texts = [log([Hit(0), Hit(5, "/new/"), Hit(9, "/b/")]), *[TABLE + "2,2026-10-14T12:05:00Z,/d/\n"] * 2]
    before = everything()
    foretold = feed(*texts, options=[*options, "--dry-run"])
    assert everything() == before
    assert foretold == feed(*texts, options=options) + "This was a dry run: nothing was stored.\n"


def test_dry_run_of_pages(db, tmp_path):
    pages = write_pages(tmp_path / "pages.jsonl", ["/a/"])
    assert "Read 1 pages" in run("recommender_import", "--pages", "--dry-run", pages)
    assert everything() == [[], [], []]


def test_summary_says_what_retention_will_prune(catalogue, feed, configure):
    configure(RETENTION_DAYS=30)
    now = time.time() - START.timestamp()
    summary = feed(log([Hit(now - 31 * 86_400), Hit(now)]), "session,time,url\n1,2001-01-01,/a/")
    assert "will prune 2 of these views" in summary
    assert "Pruned 2 views" in run("recommender_prune")


def test_examples_hold_no_client_query_or_control_character(catalogue, feed):
    hits = [
        Hit(url="/x\x1b[2J\u202e/?token=secret", status=404),
        Hit(url="/ip/192.0.2.1/2001:db8::1/;id=secret"),
    ]
    summary = feed(log([*hits, Hit(agent=GOOGLEBOT)]) + "192.0.2.1 Mozilla secret")
    assert r"GET 404 /x\x1b[2J\u202e/" in summary
    assert not any(word in summary for word in ("192.0", "db8", "Mozilla", "Google", "secret"))


def test_job_takes_plain_values_and_reports_progress(catalogue, tmp_path, monkeypatch):
    monkeypatch.setattr(views, "BATCH", 2)
    (tmp_path / "log").write_text(log(map(Hit, range(3))))
    calls = []
    import_views([str(tmp_path / "log")], progress=lambda *call: calls.append(call))
    assert calls == [("Reading", 3, None), ("Storing views", 2, 3), ("Storing views", 3, 3)]


def test_sqlite_is_left_alone_between_batches(monkeypatch):
    clock, pauses = iter([0, 0, 0.01, 0.01, 1, 3, 3, 4, 5]), []
    monkeypatch.setattr(views, "_is_sqlite", lambda: True)
    monkeypatch.setattr(views, "monotonic", lambda: next(clock))
    monkeypatch.setattr(views, "sleep", pauses.append)
    assert list(views.taking_turns("abc")) == list("abc")
    assert pauses == pytest.approx([0, 0.028, 0.105])


def test_insert_counts_new_rows_and_corrects_old_ones(db):
    assert View.insert([ViewRow(1, key, 0, 1) for key in range(130)]) == 130
    assert View.insert([ViewRow(1, key, 0, 1) for key in range(350)]) == 220
    View.correct([ViewRow(1, key, 0, 1, shown="7") for key in range(120)])
    assert View.objects.filter(shown="7").count() == 120


def test_importing_the_job_brings_in_no_polars():
    script = "import django, sys; django.setup(); import recommender_app.jobs.imports"
    script += "; print('polars' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
