"""A push's forecast share of boxes, beside the share that it then gets on later sessions."""

import random
import shutil
from dataclasses import replace
from itertools import islice

import numpy as np

from benchmarks.projects import Project, Projects, command
from benchmarks.table import row

LATER = 0.1  # of the views
SESSIONS = 3000
SHARES = (0.05, 0.2, 0.5)


def run(projects: Projects) -> None:
    copy = Project(
        shutil.copytree(projects.medium().folder, projects.folder / "forecasts", dirs_exist_ok=True)
    )
    with copy.process() as call:
        call(_compare)
    shutil.rmtree(copy.folder)


def _compare() -> None:
    from recommender_app.engine.evaluation.replay import boxes
    from recommender_app.reports.pushes import forecaster
    from recommender_app.serving.recommend import current_snapshot
    from recommender_app.store.strategies import strategy_named
    from recommender_app.store.views import all_views, as_sessions, as_table

    views = as_table(all_views())
    split = int(np.quantile(views["time"], 1 - LATER))
    all_views().filter(time__gt=split).delete()
    command("recommender_rebuild", "--force")
    snapshot = current_snapshot()
    assert snapshot and snapshot.loaded
    model, dice = snapshot.loaded.model, random.Random(0)
    later = list(islice(as_sessions(views[views["time"] > split], model.pages.index_by_id), SESSIONS))
    by_visits = np.argsort(-model.usage.sessions, kind="stable").tolist()
    pages = {"much read": dice.choice(by_visits[10:50]), "hardly read": dice.choice(by_visits[-50:])}
    for name in ("blend", "exploratory"):
        for kind, page in pages.items():
            forecasts = forecaster(replace(snapshot, strategy=name), model.pages.ids.item(page))
            assert forecasts
            for share in SHARES:
                forecast = forecasts.for_share(share, 0.001, 100)
                rules = replace(snapshot.rules, pushes={page: forecast.strength})
                replays = (
                    boxes(strategy_named(name), model, rules, past, 3, len(past.pages)) for past in later
                )
                got = np.mean([page in box for shown in replays for box in shown if box])
                work = f"{name}, a page {kind}, +{forecast.strength:g}"
                row(work, forecast.share * 100, "later sessions", max(float(got) * 100, 1e-9), "%")
