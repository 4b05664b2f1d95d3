"""Places pages on a plane, so that those which the model holds close lie close."""

import numpy as np

from recommender_app.engine.arrays import Floats, Ints, Rows
from recommender_app.engine.model import Model

ROUNDS = 60
NEIGHBOURS = 6
TEXT_WEIGHT = 0.1  # enough to place pages that nobody has visited


def page_positions(model: Model, pages: Ints) -> Floats:
    """Two coordinates for each page, by stress majorisation from a classical scaling."""
    distances = _along_neighbours(_distances(model, pages))
    squares = distances**2
    values, vectors = np.linalg.eigh(squares.mean(0) + squares.mean(1)[:, None] - squares.mean() - squares)
    places = np.zeros((len(pages), 2))
    places[:, : len(pages)] = (vectors * np.sqrt(np.maximum(values, 0) / 2))[:, :-3:-1]
    places += np.random.default_rng(0).normal(0, 1e-3, places.shape)  # no two pages on one spot
    weights = 1 / np.maximum(squares, 1e-9) * (1 - np.eye(len(pages)))
    for _ in range(ROUNDS if len(pages) > 1 else 0):
        x, y = places.T
        pull = weights * distances / np.maximum(np.hypot(x - x[:, None], y - y[:, None]), 1e-9)
        places = ((weights - pull) @ places + pull.sum(1)[:, None] * places) / weights.sum(1)[:, None]
    return places


def _distances(model: Model, pages: Ints) -> Floats:
    """The logarithm of the paper's distance, made the same in both directions."""
    sessions = np.maximum(model.usage.sessions[pages], 1)
    together = _among(model.usage.together, pages) / np.sqrt(np.outer(sessions, sessions))
    similar = _among(model.similar, pages)
    distances: Floats = 0.5 - np.log(together + TEXT_WEIGHT * np.maximum(similar, similar.T) + 1e-4)
    return distances


def _among(rows: Rows, pages: Ints) -> Floats:
    dense = np.zeros((len(pages), len(pages)))
    for place, page in enumerate(pages.tolist()):
        columns, values = rows.row(page)
        if len(columns):
            found = columns.searchsorted(pages) % len(columns)
            dense[place] = values[found] * (columns[found] == pages)
    return dense


def _along_neighbours(distances: Floats) -> Floats:
    """Far pairs all look alike, so they are measured by way of each page's nearest ones."""
    is_near = distances.argsort(1).argsort(1) < NEIGHBOURS
    paths = np.where(is_near | is_near.T, distances, 3 * distances.max())
    np.fill_diagonal(paths, 0)
    for via in range(len(paths)):
        np.minimum(paths, paths[:, via, None] + paths[via], out=paths)
    return paths
