"""The static links between pages, and which of them belong to site-wide menus."""

import numpy as np
from scipy.sparse import csr_array

from recommender_app.engine.arrays import Ints, Rows
from recommender_app.engine.data.matrices import (
    from_lists,
    only,
    row_numbers,
    to_matrix,
    to_rows,
    with_values,
)
from recommender_app.engine.model import Pages

# Where a page's markup does not say what its menus are, a link counts as one if nearly all pages have it.
UNMARKED_MENU_SHARE = 0.8
UNMARKED_MENU_PAGES = 10


def link_rows(content: list[Ints], menus: list[Ints], groups: Ints) -> Rows:
    """Takes the targets of each page's content and of its menus."""
    size = len(groups)
    links = to_rows(from_lists(content, size) + 2 * from_lists(menus, size), np.int8)
    sources, targets = row_numbers(links.starts), links.columns
    linked_from = np.bincount(targets[groups[sources] == groups[targets]], minlength=size)
    share = linked_from / np.maximum(np.bincount(groups)[groups] - 1, 1)
    marked = (links.values == 2) & (share > 0.5)[targets]
    everywhere = (share >= UNMARKED_MENU_SHARE) & (linked_from >= UNMARKED_MENU_PAGES)
    has_no_menu = np.array([len(menu) == 0 for menu in menus])
    return Rows(links.starts, targets, marked | (has_no_menu[sources] & everywhere[targets]))


def links_of(pages: Pages, from_menu: bool) -> csr_array:
    """A one for each link of this kind."""
    links = only(to_matrix(pages.links), pages.links.values == from_menu)
    return with_values(links, np.ones(links.nnz))
