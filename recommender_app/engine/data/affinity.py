"""Which pages an editor would list under "see also", judging by text, links and addresses alone."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender_app.engine.arrays import Floats, Ints
from recommender_app.engine.data.links import links_of
from recommender_app.engine.data.matrices import (
    added,
    blocks,
    divided,
    largest_per_row,
    only,
    row_numbers,
    shares,
    with_values,
)
from recommender_app.engine.data.similarity import (
    NEIGHBOURS,
    Texts,
    by_term,
    pieces_of,
    similar_pages,
    tf_idf,
)
from recommender_app.engine.model import Pages

Clue = Callable[[Ints], csr_array]  # a row for each of these pages, a column for every page

CLOSEST = 10
MOST_LINKS = 60  # of one page, or to one page

# As `python -m benchmarks.affinity` prints them.
WEIGHTS = {
    "rank": 0.44,
    "closest_to_it": 1.32,
    "it_names_this": 2.19,
    "this_names_it": 5.21,
    "addresses": 3.26,
    "links_here": 1.12,
    "linked_alongside": 1.04,
    "links_alike": 0.45,
    "linked_from_similar": 0.7,
    "similar_to_linked": 0.25,
    "length": 0.55,
    "bland": -4.0,
}
# Not fitted, since manuals have no pictures. Of two pages that are about as close, one makes the better card.
PICTURE_WEIGHT = 1.0


class Clues:
    """What the site says about a page and each candidate for its box."""

    def __init__(self, pages: Pages, texts: Texts) -> None:
        self.pages = pages
        self.links = links = links_of(pages, from_menu=False)
        self.similar = similar = similar_pages(texts.terms, pages.groups, pages.unfit)
        addresses, links_here = tf_idf(pieces_of(pages.paths)), links.T.tocsr()
        closest, few_links = largest_per_row(similar, CLOSEST), largest_per_row(links, MOST_LINKS)
        named_in = _product(texts.titles, by_term(texts.words, pages.unfit))
        # Any of these makes a page a candidate.
        self.of_pairs: dict[str, Clue] = {
            "rank": _ranks(similar).__getitem__,
            "closest_to_it": _relative_to_their_closest(similar).__getitem__,
            "it_names_this": lambda block: named_in(block).sqrt(),
            "this_names_it": _product(texts.words, by_term(texts.titles, pages.unfit)),
            "addresses": _product(addresses, by_term(addresses, pages.unfit)),
            "links_here": links_here.__getitem__,
            "linked_alongside": _through_links(links_here, links),
            "links_alike": _through_links(links, links_here),
            "linked_from_similar": _two_steps(
                20 * shares(closest), divided(few_links, np.sqrt(np.diff(links.indptr) + 1))
            ),
            "similar_to_linked": _two_steps(20 * shares(few_links), closest),
        }
        self.of_pages: dict[str, Floats] = {
            "length": np.log1p(texts.lengths),
            "bland": closest.sum(axis=1) / CLOSEST,  # or a page that is close to many is everyone's tip
        }
        has_picture = np.diff(pages.details.images.starts) > 0
        self.own_scores = PICTURE_WEIGHT * has_picture
        for name, values in self.of_pages.items():
            self.own_scores += WEIGHTS[name] * values

    def affinity(self) -> csr_array:
        """For each page its best candidates, with chances that add up to one."""
        scores = vstack([self.scores(block) for block in blocks(np.arange(len(self.pages)))], format="csr")
        odds, rows = np.exp(scores.data.astype(np.float64)), row_numbers(scores.indptr)
        return with_values(scores, odds / np.bincount(rows, odds)[rows])

    def scores(self, block: Ints) -> csr_array:
        """Of these pages' best candidates, among which are none that they link to."""
        groups, unfit = self.pages.groups, self.pages.unfit
        scores = added([clue(block) * np.float32(WEIGHTS[name]) for name, clue in self.of_pairs.items()])
        scores = scores - scores.multiply(self.links[block])
        page, other = block[row_numbers(scores.indptr)], scores.indices
        is_possible = (page != other) & (groups[page] == groups[other]) & ~unfit[other]
        scores = largest_per_row(only(scores, is_possible), 2 * NEIGHBOURS)
        scores.data += self.own_scores[scores.indices]
        return largest_per_row(scores, NEIGHBOURS)


def _product(vectors: csr_array, leads_to: csr_array) -> Clue:
    return lambda block: vectors[block] @ leads_to


def _ranks(similar: csr_array) -> csr_array:
    """Highest for a page's closest neighbour, and nearly 0 for its last."""
    rows, places = row_numbers(similar.indptr), np.zeros(similar.nnz)
    places[np.lexsort((-similar.data, rows))] = np.arange(similar.nnz) - similar.indptr[rows]
    return with_values(similar, np.log((NEIGHBOURS + 1) / (places + 1)))


def _relative_to_their_closest(similar: csr_array) -> csr_array:
    closest = similar.max(axis=1).toarray().ravel()
    return with_values(similar, similar.data / np.maximum(closest[similar.indices], similar.data))


def _through_links(first: csr_array, second: csr_array) -> Clue:
    """A page in between counts for less the more pages it leads to."""
    ways = np.diff(second.indptr)
    first = largest_per_row(with_values(first, 1 / (1 + ways[first.indices])), MOST_LINKS)
    return _two_steps(10 * first, only(second, (ways <= 4 * MOST_LINKS)[row_numbers(second.indptr)]))


def _two_steps(first: csr_array, second: csr_array) -> Clue:
    return lambda block: (first[block] @ second).log1p()
