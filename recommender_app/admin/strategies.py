"""Which strategies the admin may choose, and what choosing one takes."""

from django.utils.translation import gettext

from recommender_app.conf import conf
from recommender_app.engine.model import Model
from recommender_app.engine.strategies import BUILT_IN
from recommender_app.models import Evaluation, State, database
from recommender_app.serving.recommend import current_snapshot
from recommender_app.store.strategies import (
    base_name,
    default_of,
    known_names,
    options_of,
    problem_with,
    strategy_named,
)
from recommender_app.store.strategy_words import OPTION_WORDS, strategy_words

RECENT_TESTS = 20


def offered_names() -> list[str]:
    """A dotted path runs code, so it must come from the settings or from a test started in a shell."""
    tests = Evaluation.objects.using(database()).order_by("-pk")[:RECENT_TESTS]
    tested = [base_name(row["strategy"]) for test in tests for row in test.result["rows"]]
    return list(dict.fromkeys([*known_names(), *tested]))


def current_default() -> str:
    return default_of(State.read()) or conf().STRATEGY


def objection_to(name: str) -> str:
    """Why this strategy cannot be made. Empty if it can."""
    if base_name(name) not in offered_names():
        return gettext("Choose a strategy from the list.")
    if not (problem := problem_with(name)):
        return ""
    base, _colon, options = name.partition(":")
    if base not in BUILT_IN or problem_with(base):
        return gettext("This strategy does not work. Show this to your developer: %s") % problem
    wrong = next((one.strip() for one in options.split(",") if problem_with(f"{base}:{one}")), options)
    return _wrong_option(base, wrong)


def _wrong_option(built_in: str, option: str) -> str:
    key, known = option.partition("=")[0].strip(), options_of(built_in)
    names = {"strategy": strategy_words(built_in).name, "option": option, "known": ", ".join(known)}
    if not known:
        return gettext("“%(strategy)s” has no settings. Leave that field empty.") % names
    if key in known and "=" in option:
        return gettext("“%(option)s” is not possible.") % names + f" {OPTION_WORDS[key]}"
    text = gettext(
        "“%(strategy)s” does not know “%(option)s”. Write a setting as name=value, and a fraction as 0.5. "
        "Its settings are: %(known)s."
    )
    return text % names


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
        text = gettext("“%s” needs its map. First choose “Find typical paths” under Improve, Site map.")
    else:
        text = gettext("“%s” has not learned yet. Ask your developer to name it in STRATEGY_OPTIONS.")
    return text % strategy_words(name).name
