import random
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import CommandError

from recommender_app import recommend, withdraw
from recommender_app.jobs.rebuild import gate
from recommender_app.jobs.rebuild.reading import read_catalogue
from recommender_app.jobs.rebuild.shards import Plan, tally
from recommender_app.models import Build, Page, State, Status, View, ViewRow
from recommender_app.models.blobs import Chunk
from recommender_app.models.views import DAY
from recommender_app.store import builds, days
from tests.helpers import run, write_pages, write_sessions

PAGES = [f"/{number}/" for number in range(30)]
EARLIER, LATER = datetime(2026, 5, 1, tzinfo=UTC), datetime(2026, 7, 1, tzinfo=UTC)
SESSIONS = [[PAGES[n], PAGES[(n + 7) % 30]] for n in random.Random(0).choices(range(30), k=300)]


@pytest.fixture
def live(learn):
    learn(PAGES, SESSIONS)
    return State.read().live


def test_model_that_lost_most_pages_is_kept_but_not_live(live):
    Page.objects.filter(path__in=PAGES[10:]).update(status=Status.NOT_FOUND)
    for _ in range(4):
        with pytest.raises(
            CommandError, match="kept but not live: it has 10 pages, and the live model has 30"
        ):
            run("recommender_rebuild")
    assert State.read().live == live
    assert recommend(["/0/"])
    assert "10 pages" in Build.objects.latest("pk").objection
    assert "is live: 10 pages" in run("recommender_rebuild", "--force")


def test_model_that_scores_clearly_worse_is_kept_but_not_live(live, tmp_path, configure):
    configure(STRATEGY="popular")
    newest = write_sessions(tmp_path / "new.csv", [["/0/", "/7/"]] * 1500, LATER)
    run("recommender_import", newest)
    run("recommender_rebuild")
    flood = write_sessions(tmp_path / "flood.csv", [["/20/", "/21/", "/22/"]] * 3000, EARLIER)
    run("recommender_import", flood)
    with pytest.raises(CommandError, match=r"on the newest sessions 0\.0% .* against 100\.0% for the live"):
        run("recommender_rebuild")
    assert recommend(["/0/"], 1)[0].url == "/7/"


def noise(seed, pages, count=1200):
    dice = random.Random(seed)
    return [dice.sample(pages, 3) for _ in range(count)]


def views_learned():
    return builds.load(State.read().live).usage.sessions.sum()


def test_on_pure_noise_the_new_model_scores_like_the_live_one(learn, tmp_path, monkeypatch):
    pages, scores, hits = [f"/{number}/" for number in range(100)], [], gate._hits
    monkeypatch.setattr(gate, "_hits", lambda *given: scores.append(hits(*given)) or scores[-1])
    monkeypatch.setattr("recommender_app.jobs.rebuild.holding_out.NEWEST_SHARE", 0.8)  # for a larger sample
    learn(pages, noise(0, pages, 300))
    run("recommender_import", write_sessions(tmp_path / "new.csv", noise(1, pages), LATER))
    run("recommender_rebuild")
    new, live = scores
    assert len(new) > 200
    assert max(new.mean(), live.mean()) < 0.09  # chance gives 0.045
    assert abs(new.mean() - live.mean()) < 0.05


def test_first_model_learns_all_and_a_later_one_all_but_a_sample_of_the_newest(learn, tmp_path):
    learn(PAGES, noise(0, PAGES, 700))
    assert views_learned() == 2100
    run("recommender_rebuild")
    assert views_learned() == 2100
    run("recommender_import", write_sessions(tmp_path / "new.csv", [["/0/", "/9/"]] * 400, LATER))
    run("recommender_rebuild")
    assert 0.96 * 2900 < views_learned() < 2900
    assert recommend(["/0/"], 1)[0].url == "/9/"
    newest = write_sessions(tmp_path / "newest.csv", [["/1/", "/2/"]] * 500, LATER + timedelta(2))
    run("recommender_import", newest)
    run("recommender_rebuild")
    assert builds.load(State.read().live).usage.sessions[9] == View.objects.filter(page__path="/9/").count()


def test_excluded_pages_do_not_stay_live_for_the_sake_of_a_score(live, configure):
    configure(EXCLUDE=[r"^/\d\d/"])
    assert "is live: 10 pages" in run("recommender_rebuild")


def test_rebuild_replaces_a_damaged_model(live):
    Chunk.objects.update(data=b"damaged")
    assert "is live" in run("recommender_rebuild")


def test_reason_names_a_page_only_while_it_is_public(live):
    assert recommend(["/0/"], 1)[0].reason == "often read after Title /0/"
    withdraw("/0/")
    assert "Title /0/" not in str(recommend(["/0/"]))


def test_page_that_came_after_the_first_model_is_a_newcomer(live, tmp_path):
    run("recommender_import", "--pages", write_pages(tmp_path / "more.jsonl", ["/new/"]))
    run("recommender_rebuild")
    assert read_catalogue().newcomers.tolist() == [30]
    assert ("/new/", "Title /new/", "new") in [tip[:3] for page in PAGES for tip in recommend([page])]


def test_view_with_a_wrong_date_does_not_stretch_the_span(live):
    View.objects.filter(key=View.objects.earliest("time").key).update(time=0)
    assert Plan.make().oldest >= View.objects.exclude(time=0).earliest("time").time


@pytest.mark.parametrize("days_ahead", [100, 365, 36_500])
def test_view_that_is_dated_far_ahead_changes_no_period(live, days_ahead):
    before, shown = Plan.make(), days.latest(30)
    View.insert([ViewRow(1, 1, before.newest + days_ahead * DAY, Page.objects.first().pk, imported=True)])
    assert (Plan.make().period, days.latest(30)) == (before.period, shown)


def test_live_view_moves_the_overview_on_unless_it_is_from_the_future(live):
    now, page = int(datetime.now(UTC).timestamp() * 1000), Page.objects.first().pk
    View.insert([ViewRow(1, 1, now, page), ViewRow(2, 2, now + 365 * DAY, page)])
    assert days.latest(30)[1] == days.day_of(now)
    assert Plan.make().newest == now


def test_recent_traffic_still_counts_for_more_beside_a_view_a_year_ahead(learn, tmp_path):
    start = datetime(2024, 1, 1, tzinfo=UTC)
    for day, sessions in {0: [["/0/", "/10/"]] * 70, 60: [["/0/", "/22/"]] * 50, 425: [["/5/"]]}.items():
        run("recommender_import", "--pages", write_pages(tmp_path / "pages.jsonl", PAGES))
        run("recommender_import", write_sessions(tmp_path / "more.csv", sessions, start + timedelta(day)))
    run("recommender_rebuild")
    assert recommend(["/0/"], 1)[0].url == "/22/"


def test_shown_tips_are_counted_by_page(live):
    pages = read_catalogue().pages
    View.objects.filter(page=pages.ids[0]).update(shown=f"{pages.ids[3]},{pages.ids[4]},999999")
    shown = tally(Plan.make(), 0, pages.index_by_id).counts.exposure.seen.sum(axis=1)
    assert shown[3] == shown[4] == shown.sum() / 2 == View.objects.filter(page=pages.ids[0]).count()
