import json
import random

import pytest
from django.core.management import CommandError

from recommender_app import recommend
from recommender_app.engine.strategies import BUILT_IN, Pick
from recommender_app.engine.strategies.clusters import Clusters
from recommender_app.jobs import evaluate as job
from recommender_app.models import Evaluation, State, View
from recommender_app.store import builds
from tests.helpers import run

PAGES = [f"/{number}/" for number in range(31)]
DICE = random.Random(0)


def strides(count, stride, length=3):
    starts = DICE.choices(range(31), k=count)
    return [[PAGES[(start + stride * step) % 31] for step in range(length)] for start in starts]


class AtRandom:
    def __call__(self, model, trail, rules, count):
        allowed = rules.unvisited(model, trail).nonzero()[0].tolist()
        return [Pick(page, "luck") for page in DICE.sample(allowed, count)]


def evaluate(*options):
    return json.loads(run("recommender_evaluate", "--json", *options))


def hit(row):
    return row["all"]["hit"]["value"]


def test_every_strategy_is_ranked_stored_and_printed(learn):
    learn(PAGES, strides(240, 7, length=5))
    live, table = State.read().live, run("recommender_evaluate")
    rows = Evaluation.objects.get().result["rows"]
    assert {row["strategy"] for row in rows} == set(BUILT_IN)
    assert rows[0]["strategy"] == "blend"
    assert list(map(hit, rows)) == sorted(map(hit, rows), reverse=True)
    assert next(hit(row) for row in rows if row["strategy"] == "clusters") > 0
    assert "* blend" in table and "\n  manual" in table and "As published" in table
    assert State.read().live == live


def test_random_strategy_scores_at_chance(learn):
    learn(PAGES, strides(2400, 7, length=2))
    result = evaluate("--strategy", f"{__name__}.AtRandom", "--size", 1, 6, "--share", 0.1)
    for row in result["rows"]:
        assert hit(row) == pytest.approx(row["size"] / 30, abs=0.025)


def test_strategy_whose_tips_were_clicked_is_not_marked_down(learn):
    learn(PAGES, strides(400, 7, length=2))
    without = evaluate("--strategy", "blend", "--size", 1)
    second_views = list(View.objects.order_by("session", "time").values_list("key", flat=True))[1::2]
    View.objects.filter(key__in=second_views[::2]).update(clicked=True)
    assert (
        evaluate("--strategy", "blend", "--size", 1)["rows"][0]["all"]["hit"]
        == without["rows"][0]["all"]["hit"]
    )


def test_test_sessions_teach_nothing(learn):
    learn(PAGES, strides(300, 1, length=2) + strides(100, 11, length=2))
    result = evaluate("--strategy", "blend", "--size", 1)
    assert (result["test_sessions"], hit(result["rows"][0])) == (100, 0)


def test_replay_gives_the_hits_that_visitors_would_get(learn):
    older, newer = strides(200, 3) + strides(100, 5), strides(50, 3, length=4) + strides(50, 2, length=4)
    learn(PAGES, older + newer)
    until = "2026-06-01T05:00:00+00:00"  # sessions start a minute apart
    rows = evaluate("--until", until, "--strategy", "blend", "exploratory")["rows"]
    View.objects.filter(time__gte=1780290000_000).delete()
    run("recommender_rebuild", "--force")
    for row in rows:
        hits = [
            any(tip.url in urls[seen:] for tip in recommend(urls[:seen], strategy=row["strategy"]))
            for urls in newer
            for seen in range(1, 4)
        ]
        assert 0 < hit(row) == pytest.approx(sum(hits) / len(hits), abs=1e-5)


def test_sweep_and_options(learn, monkeypatch):
    monkeypatch.setattr(job, "SWEEP", job.SWEEP[::7])
    learn(PAGES, strides(240, 7, length=2))
    names = [
        row["strategy"] for row in evaluate("--sweep", "--strategy", "exploratory:initial=uniform")["rows"]
    ]
    assert len(names) == 4
    assert all(
        any(f"selection={one}," in name for name in names) for one in ("spread", "greedy", "epsilon-greedy")
    )


@pytest.mark.parametrize("sessions", [0, 30])
def test_too_little_data_gives_no_ranking(learn, sessions):
    learn(PAGES, strides(sessions, 7))
    assert run("recommender_evaluate").startswith("Too little data for a ranking")
    assert evaluate()["rows"] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--strategy", "best"], "no strategy 'best'"),
        (["--strategy", "exploratory:greedy"], "name=value"),
        (["--strategy", "exploratory:selection=best"], "selection must be one of"),
        (["--size", 0], "1 to 10 tips"),
        (["--share", 75], "between 0 and 1"),
        (["--until", "03/04/2026"], "invalid date"),
    ],
)
def test_wrong_option_is_named(db, options, message):
    with pytest.raises(CommandError, match=message):
        run("recommender_evaluate", *options)


def test_map_is_built_only_when_used(learn, configure):
    learn(PAGES, strides(60, 7, length=6))
    assert not Clusters().is_ready(builds.load(State.read().live))
    assert recommend(["/0/", "/7/", "/14/"], strategy="clusters")
    configure(STRATEGY="clusters")
    run("recommender_rebuild")
    assert Clusters().is_ready(builds.load(State.read().live))
