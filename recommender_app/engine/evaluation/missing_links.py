"""Readers of one page go on to another, and the first has no link to it."""

from typing import NamedTuple

import numpy as np

from recommender_app.engine.data.sessions import Sessions
from recommender_app.engine.model import Pages

MOST = 50
FEWEST_SESSIONS = 3


class MissingLink(NamedTuple):
    source: int
    target: int
    sessions: int
    steps_saved: int  # the views between the two, summed over those sessions


def missing_links(sessions: Sessions, pages: Pages) -> list[MissingLink]:
    """With page ids, most steps saved first. A page with no known link at all gets no advice."""
    size, has_links = len(pages), np.diff(pages.links.starts) > 0
    if not has_links.any():
        return []
    sources, targets, _ = sessions.leads(size, sessions.is_unaided())
    # The nearest pairs come first, so a page that was opened twice counts from its last view.
    _, nearest = np.unique(targets * size + sessions.pages[sources], return_index=True)
    sources, targets = sources[nearest], targets[nearest]
    pairs = sessions.pages[sources].astype(np.int64) * size + sessions.pages[targets]
    pairs, numbers, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    saved = np.bincount(numbers, targets - sources - 1, len(pairs)).astype(np.int64)
    source, target = np.divmod(pairs, size)
    is_advice = (counts >= FEWEST_SESSIONS) & (saved > 0) & has_links[source]
    worth = np.flatnonzero(is_advice & (pages.groups[source] == pages.groups[target]))
    found: list[MissingLink] = []
    for pair in worth[np.argsort(-saved[worth], kind="stable")].tolist():
        if len(found) == MOST:
            break
        if target[pair] not in pages.links.row(source[pair])[0]:
            ids = pages.ids.item(source[pair]), pages.ids.item(target[pair])
            found.append(MissingLink(*ids, counts.item(pair), saved.item(pair)))
    return found
