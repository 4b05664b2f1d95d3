"""Which strategies the admin may choose, and what choosing one takes."""

from django.utils.translation import gettext

from recommender_app.models import Evaluation, database
from recommender_app.serving.recommend import current_snapshot
from recommender_app.store.strategies import base_name, known_names, needs_map, problem_with

RECENT_TESTS = 20


def offered_names() -> list[str]:
    """A dotted path runs code, so it must come from the settings or from a test started in a shell."""
    tests = Evaluation.objects.using(database()).order_by("-pk")[:RECENT_TESTS]
    tested = [base_name(row["strategy"]) for test in tests for row in test.result["rows"]]
    return list(dict.fromkeys([*known_names(), *tested]))


def objection_to(name: str) -> str:
    """Why this strategy cannot be made. Empty if it can."""
    return (
        problem_with(name)
        if base_name(name) in offered_names()
        else gettext("Choose a strategy from the list.")
    )


def objection_to_serving(name: str) -> str:
    """Why visitors cannot get this strategy now."""
    if problem := objection_to(name):
        return problem
    loaded = (snapshot := current_snapshot()) and snapshot.loaded
    if needs_map(name) and not (loaded and loaded.model.clusters.is_built):
        return gettext("The clusters strategy needs its map. Build that first, under Site map.")
    return ""
