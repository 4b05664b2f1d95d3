"""Which strategies the admin may choose, and what choosing one takes."""

from django.utils.translation import gettext

from recommender_app.engine.model import Model
from recommender_app.models import Evaluation, database
from recommender_app.serving.recommend import current_snapshot
from recommender_app.store.strategies import base_name, known_names, problem_with, strategy_named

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
    return not_fitted(name, loaded.model if loaded else None)


def not_fitted(name: str, model: Model | None) -> str:
    """What it takes before this strategy can answer from the model. Empty if it can."""
    strategy = strategy_named(name)
    if strategy.is_ready(model) if model else not strategy.is_slow:
        return ""
    if strategy.is_slow:
        return gettext("The %s strategy needs its map. Build that first, under Site map.") % strategy.name
    return gettext("The %s strategy is not fitted. Name it in STRATEGY_OPTIONS, and rebuild.") % strategy.name
