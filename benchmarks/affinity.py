"""Fits `engine.data.affinity.WEIGHTS` to the "see also" lists that sites' own editors wrote.

Each folder has `pages.jsonl.gz`, without those lists, and `picks.jsonl.gz`, with a `url` and its `picks` on
each line. Folders such as `manual-nl` and `manual-ja` are editions of one site, and are left out together.
"""

import gzip
import json
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks.projects import Project, command
from recommender_app.engine.arrays import Bools, Floats
from recommender_app.engine.data.affinity import WEIGHTS, Clues
from recommender_app.engine.data.matrices import strongest, values_at
from recommender_app.engine.data.similarity import NEIGHBOURS, Texts
from recommender_app.engine.model import Pages

DECAY = 0.02
AGAINST = {"bland"}
TIPS = 3


class Lists(NamedTuple):
    """A row for each page with picks, and a column for each of its candidates."""

    clues: Floats
    is_candidate: Bools
    is_pick: Bools

    def scores(self, weights: Floats) -> Floats:
        return np.where(self.is_candidate, self.clues @ weights, -np.inf)

    def hit(self, weights: Floats) -> float:
        best = np.argsort(-self.scores(weights), axis=1)[:, :TIPS]
        return float(np.take_along_axis(self.is_pick, best, 1).any(axis=1).mean())

    def loss(self, weights: Floats) -> float:
        """One hit is enough, so the picks that are within reach count for more."""
        has_pick = self.is_pick.any(axis=1)
        scores = self.scores(weights)[has_pick]
        chances = scores - logsumexp(scores, axis=1, keepdims=True)
        return float(-2 * logsumexp(np.where(self.is_pick[has_pick], chances / 2, -np.inf), axis=1).mean())


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    sites = {folder.name: _read(folder) for folder in parser.parse_args().folders}
    for name, lists in sites.items():
        if others := {other: sites[other] for other in sites if _site(other) != _site(name)}:
            print(f"{name}: hit {lists.hit(_fit(others)):.3f}, with weights from the other sites")
    print(json.dumps(dict(zip(WEIGHTS, _fit(sites).round(2).tolist(), strict=True)), indent=4))


def _site(name: str) -> str:
    return name.partition("-")[0]


def _fit(sites: dict[str, Lists]) -> Floats:
    editions = Counter(map(_site, sites))
    spread = np.concatenate([lists.clues[lists.is_candidate] for lists in sites.values()]).std(axis=0) + 1e-6

    def loss(scaled: Floats) -> float:
        losses = [lists.loss(scaled / spread) / editions[_site(name)] for name, lists in sites.items()]
        return float(sum(losses) / len(editions) + DECAY * scaled @ scaled)

    # Clues that nearly repeat each other could get opposite signs, which would not hold on another site.
    bounds = [(None, 0) if name in AGAINST else (0, None) for name in WEIGHTS]
    return np.asarray(minimize(loss, np.zeros(len(WEIGHTS)), bounds=bounds).x / spread)


def _read(folder: Path) -> Lists:
    with TemporaryDirectory() as scratch, Project(Path(scratch)).process() as call:
        call(command, "migrate")
        call(command, "recommender_import", "--pages", folder / "pages.jsonl.gz")
        return Lists(*call(_stored_lists, folder / "picks.jsonl.gz"))


def _stored_lists(picks: Path) -> tuple[Any, ...]:
    from recommender_app.jobs.rebuild.reading import read_catalogue, read_texts

    catalogue = read_catalogue()
    assert catalogue
    return tuple(_lists(catalogue.pages, read_texts(catalogue.pages), picks))


def _lists(pages: Pages, texts: Iterable[str], path: Path) -> Lists:
    index = {unquote(path): page for page, path in enumerate(pages.paths)}
    with gzip.open(path, "rt", encoding="utf-8") as file:
        picks = {index[unquote(line["url"])]: line["picks"] for line in map(json.loads, file)}
    clues, block = Clues(pages, Texts.of(texts, pages.titles)), np.array(list(picks))
    listed = strongest(clues.scores(block), NEIGHBOURS, block)
    values = {name: values_at(clue(block), listed) for name, clue in clues.of_pairs.items()}
    values |= {name: of_page[listed] for name, of_page in clues.of_pages.items()}
    is_pick = [
        np.isin(row, [index.get(unquote(url), -1) for url in urls])
        for row, urls in zip(listed, picks.values(), strict=True)
    ]
    is_candidate = listed != block[:, None]
    table = np.stack([values[name] for name in WEIGHTS], -1, dtype=float)
    return Lists(table, is_candidate, is_candidate & is_pick)


if __name__ == "__main__":
    main()
