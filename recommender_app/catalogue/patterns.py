"""Addresses in which * stands for anything."""

import re

import numpy as np

from recommender_app.catalogue.addresses import address_or_error, clean_path, without_origin
from recommender_app.engine.arrays import Bools, Strings


def tidy(typed: str) -> str:
    """A pattern as it is stored. A pasted address becomes its page's path. Raises ValueError for the rest."""
    pattern = without_origin(typed.strip()).partition("#")[0]
    if pattern.startswith("*"):
        return pattern
    path = address_or_error(typed).path
    return path if "?" in pattern and "*" not in pattern else pattern


def matching(pattern: str, paths: Strings) -> Bools:
    """One search through all paths, a line each."""
    found = np.zeros(len(paths.starts) - 1, bool)
    text = np.insert(paths.utf8, paths.starts, ord("\n")).tobytes()
    places = [match.start() for match in re.finditer(_expression(pattern).encode(), text)]
    found[(paths.starts + np.arange(len(paths.starts))).searchsorted(places)] = True
    return found


def spelled(pattern: str) -> str:
    """As paths are stored."""
    path, mark, query = pattern.partition("?")
    return clean_path(path) + mark + query


def _expression(pattern: str) -> str:
    first, *rest = map(re.escape, spelled(pattern).split("*"))
    if not rest:
        return f"\n{first.removesuffix('/')}/?(?=\n)"
    # Atomic groups keep a pattern with many stars from taking for ever.
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    return f"\n{first}{middle}.*{rest[-1]}(?=\n)"
