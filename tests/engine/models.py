"""Models straight from lists, without a database."""

import numpy as np

from recommender_app.engine.build import build_model, finished
from recommender_app.engine.cards import Card
from recommender_app.engine.data.counts import Counts, Period
from recommender_app.engine.data.exposure import Exposure
from recommender_app.engine.data.links import link_rows
from recommender_app.engine.data.sessions import Sessions
from recommender_app.engine.data.site import Catalogue
from recommender_app.engine.impressions import STEP_ROW, match_clicks
from recommender_app.engine.model import Addresses, Pages
from recommender_app.engine.strategies import BUILT_IN, Rules
from recommender_app.store.strategies import strategy_named
from recommender_app.tracking.impressions import Shown, as_columns

OWN = ["tests.engine.own.Newest", "tests.engine.own.Entrances"]


def sessions_of(lists, clicked=(), days=0):
    """`clicked` has a flag for each view, or a page whose every view came from a tip."""
    ids = np.array([number for number, pages in enumerate(lists) for _ in pages], np.int64)
    pages = np.array([page for pages in lists for page in pages], np.int32)
    by_tip = np.array(clicked, bool) if len(clicked) == len(ids) else np.isin(pages, clicked)
    times = np.arange(len(ids)) * 30_000 + ids * days * 86_400_000 // max(len(lists), 1)
    return Sessions.cut(ids, times, pages, by_tip)


def view_of(session, time, page, *boxes, clicked=False):
    columns = as_columns(boxes)
    return session, time, page, clicked, columns.shown, columns.boxes, columns.unseen, columns.clicks


def table_of(views):
    table = np.array(views, STEP_ROW)
    match_clicks(table)
    return table


def exposure_of(size, views):
    return Exposure.of(table_of(views), np.append(np.arange(size), -1))


def times_shown(counts):
    """The exposure of pages that were each a tip this often."""
    tips = np.repeat(np.arange(len(counts)), counts).tolist()
    return exposure_of(len(counts), [view_of(0, 0, 0, Shown("", [tip])) for tip in tips])


def model_of(
    size, sessions=(), links=None, menus=None, texts=None, groups=None, newcomers=(), tips=None, cards=None
):
    def targets(by_page):
        return [np.array((by_page or {}).get(page, []), np.int32) for page in range(size)]

    ids = np.arange(size, dtype=np.int32)
    groups = np.array(groups or [0] * size, np.int32)
    pages = Pages.of(
        ids,
        cards or [Card(f"/{page}/", f"/{page}/") for page in ids],
        list(map(str, groups)),
        link_rows(targets(links), targets(menus), groups),
        np.append(ids, np.int32(-1)),
        np.zeros(size, bool),
    )
    catalogue = Catalogue(pages, Addresses(ids.astype(np.int64), ids), np.array(newcomers, np.int32))
    texts = texts or [f"topic{page % 3} page{page}" for page in ids]
    sessions = sessions if isinstance(sessions, Sessions) else sessions_of(sessions)
    period = Period(0, int(sessions.times.max(initial=0)))
    counts = Counts.of(sessions, tips or exposure_of(size, []), period)
    strategies = list(map(strategy_named, [*BUILT_IN, *OWN]))
    return build_model(catalogue, texts, counts, Sessions.newest_first([sessions]), period, strategies)


def all_finished(model):
    for kind in BUILT_IN.values():
        model = finished(model, kind())
    return model


def rules_of(model, blocked=(), pushes=None, **others):
    return Rules(np.isin(np.arange(len(model.pages)), blocked), pushes or {}, **others)


def random_sessions(dice, size, count):
    return [dice.choices(range(size), k=dice.randint(1, 6)) for _ in range(count)]
