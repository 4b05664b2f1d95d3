"""A group is one edition of one site, and tips never leave theirs. These find a group by its name."""

import numpy as np

from recommender_app.catalogue.languages import written_language
from recommender_app.engine.model import Pages


def group_name(site: str, edition: str) -> str:
    return f"{site} {edition}"


def editions_of(pages: Pages) -> dict[str, dict[str, int]]:
    """By site and edition, the number of each group. A site's largest edition comes first."""
    names, editions = pages.group_names.tolist(), dict[str, dict[str, int]]()
    for group in np.argsort(-np.bincount(pages.groups), kind="stable").tolist():
        site, _, edition = names[group].partition(" ")
        editions.setdefault(site, {})[edition] = group
    return editions


def in_language(editions: dict[str, int], language: str) -> list[str]:
    """Those of a site's editions that a reader of this language can read, the closest first."""
    tag = language.lower().replace("_", "-")
    readable = [edition for edition in editions if written_language(edition) == written_language(tag)]
    return sorted(readable, key=lambda edition: edition != tag)
