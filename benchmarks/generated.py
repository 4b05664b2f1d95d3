"""A made-up site with topics, links and long-tailed traffic. The same size gives the same site."""

import json
import time
from pathlib import Path

import numpy as np

from recommender_app.engine.arrays import Ints

TOPIC_PAGES = 50
LINKS = 24
WORDS = 200
VOCABULARY = 200_000
LONGEST_SESSION = 20
DAYS = 360


def path_of(page: int) -> str:
    return f"/topic-{page // TOPIC_PAGES}/page-{page}/"


class GeneratedSite:
    def __init__(self, size: int) -> None:
        self.size, self.dice = size, np.random.default_rng(size)
        self.by_popularity = self.dice.permutation(size)
        pages = np.arange(size)[:, None]
        nearby = (pages + self.dice.integers(-TOPIC_PAGES, TOPIC_PAGES, (size, LINKS))) % size
        self.links = np.where(self.dice.random(nearby.shape) < 0.7, nearby, self._popular(nearby.shape))

    def write_pages(self, path: Path) -> None:
        with path.open("w") as file:
            for page in range(self.size):
                topical = page // TOPIC_PAGES * 97 + self._zipf(500, (WORDS // 2,))
                words = [*self._zipf(VOCABULARY, (WORDS // 2,)).tolist(), *(topical % VOCABULARY).tolist()]
                record = {
                    "url": path_of(page),
                    "title": f"Page {page} on topic {page // TOPIC_PAGES}",
                    "text": " ".join(f"w{word}" for word in words),
                    "links": [path_of(target) for target in self.links[page].tolist()],
                }
                file.write(json.dumps(record) + "\n")

    def views(self, count: int) -> tuple[Ints, Ints, Ints]:
        """The session, time in milliseconds and page of each view, in sessions of four on average."""
        sessions = count // 3
        lengths = np.minimum(self.dice.geometric(0.25, sessions), LONGEST_SESSION)
        walks = np.empty((sessions, LONGEST_SESSION), np.int32)
        walks[:, 0] = self._popular((sessions,))
        for step in range(1, LONGEST_SESSION):
            followed = self.links[walks[:, step - 1], self._zipf(LINKS, (sessions,))]
            walks[:, step] = np.where(self.dice.random(sessions) < 0.9, followed, self._popular((sessions,)))
        numbers, steps = (
            found[:count] for found in np.nonzero(np.arange(LONGEST_SESSION) < lengths[:, None])
        )
        starts = time.time() - self.dice.uniform(0.01, DAYS, sessions) * 86_400
        times = ((starts[numbers] + 30 * steps) * 1000).astype(np.int64)
        return self.dice.integers(0, 2**63, sessions)[numbers], times, walks[numbers, steps]

    def _zipf(self, limit: int, shape: tuple[int, ...]) -> Ints:
        return ((limit + 1) ** self.dice.random(shape)).astype(np.int64) - 1

    def _popular(self, shape: tuple[int, ...]) -> Ints:
        return self.by_popularity[self._zipf(self.size, shape)]
