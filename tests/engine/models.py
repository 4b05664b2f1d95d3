"""Models straight from lists, without a database."""

import numpy as np

from recommender_app.engine.arrays import Strings
from recommender_app.engine.building.counts import Counts
from recommender_app.engine.building.links import link_rows
from recommender_app.engine.building.matrices import to_rows
from recommender_app.engine.building.sessions import Sessions
from recommender_app.engine.building.text import similar_pages
from recommender_app.engine.model import Addresses, Model, Pages
from recommender_app.engine.strategies import Rules


def sessions_of(lists):
    ids = np.array([number for number, pages in enumerate(lists) for _ in pages], np.int64)
    pages = np.array([page for pages in lists for page in pages], np.int32)
    return Sessions.cut(ids, np.arange(len(ids)) * 30_000, pages, np.zeros(len(ids), bool))


def model_of(size, sessions=(), links=None, menus=None, texts=None, groups=None):
    def targets(by_page):
        return [np.array((by_page or {}).get(page, []), np.int32) for page in range(size)]

    ids = np.arange(size, dtype=np.int32)
    groups = np.array(groups or [0] * size, np.int32)
    names = Strings.of(f"/{page}/" for page in ids)
    pages = Pages(ids, names, names, groups, link_rows(targets(links), targets(menus), groups), ids)
    similar = similar_pages(texts or [f"topic{page % 3} page{page}" for page in ids], groups)
    usage = Counts.of(sessions_of(sessions), size).usage()
    return Model(pages, Addresses(ids.astype(np.int64), ids), usage, to_rows(similar, np.float32))


def rules_of(model, blocked=(), pushes=None):
    return Rules(np.isin(np.arange(len(model.pages)), blocked), pushes or {})


def random_sessions(dice, size, count):
    return [dice.choices(range(size), k=dice.randint(1, 6)) for _ in range(count)]
