"""Strategies by name. A name may carry options: "exploratory:selection=greedy,delta_other=0.5"."""

import json
from inspect import signature
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import import_string

from recommender_app.conf import cached_per_settings, conf
from recommender_app.engine.strategies import BUILT_IN, Guarded, Model, Strategy
from recommender_app.models import State


@cached_per_settings(64)
def strategy_named(given: str | None) -> Strategy:
    """Options in the name overrule those in STRATEGY_OPTIONS."""
    name, _, listed = (given or conf().STRATEGY).partition(":")
    if name not in BUILT_IN and "." not in name:
        raise ValueError(f"There is no strategy {name!r}. Choose {', '.join(BUILT_IN)}, or a dotted path.")
    try:
        options = {
            **conf().STRATEGY_OPTIONS.get(name, {}),
            **dict(map(_option, filter(None, listed.split(",")))),
        }
        if name not in BUILT_IN:
            return Guarded(import_string(name)(**options))
        for unknown in options.keys() - options_of(name):
            raise ValueError(
                f"it has no option {unknown!r}. Its options: {', '.join(options_of(name)) or 'none'}."
            )
        return BUILT_IN[name](**options)
    except (ImportError, TypeError, ValueError) as error:
        raise ImproperlyConfigured(f"The strategy {name!r} cannot be made: {error}") from error


def options_of(built_in: str) -> list[str]:
    return list(signature(BUILT_IN[built_in]).parameters)


def problem_with(name: str) -> str:
    """Empty if the strategy can be made."""
    try:
        strategy_named(name)
    except (ValueError, ImproperlyConfigured) as error:
        return str(error)
    return ""


def default_of(state: State) -> str:
    """The admin's choice, unless that strategy has left the code since. Empty for the setting's."""
    return "" if problem_with(state.strategy) else state.strategy


def base_name(name: str) -> str:
    return name.partition(":")[0]


def known_names() -> list[str]:
    """The built-in strategies, and those of the site's own that its settings name."""
    return list(dict.fromkeys([*BUILT_IN, base_name(conf().STRATEGY), *conf().STRATEGY_OPTIONS]))


@cached_per_settings(64)
def needs_map(name: str | None) -> bool:
    return base_name(name or conf().STRATEGY) == "clusters"


def fitted_for(model: Model, name: str | None) -> Model:
    """The model with this strategy's arrays, for a script that tries one that the site does not use."""
    if needs_map(name) and not model.clusters.is_built:
        from recommender_app.engine.building.clusters import with_clusters

        return with_clusters(model)
    return model


def serves_from_map(state: State) -> bool:
    return any(map(needs_map, [state.strategy, *(state.experiment.arms if state.experiment else ())]))


def may_say_more_later(name: str) -> bool:
    """Whether a visitor's own box may well hold more tips than the page's impersonal one."""
    base = base_name(name or conf().STRATEGY)
    return base in ("clusters", "manual") or "." in base


def _option(text: str) -> tuple[str, Any]:
    key, equals, value = map(str.strip, text.partition("="))
    if not equals:
        raise ValueError(f"write the option {key!r} as name=value, and a fraction as 0.5")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value
