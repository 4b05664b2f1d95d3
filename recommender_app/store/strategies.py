"""Strategies by name. A name may carry options: "exploratory:selection=greedy,delta_other=0.5"."""

import json
from collections.abc import Iterable
from inspect import signature
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import import_string

from recommender_app.conf import cached_per_settings, conf
from recommender_app.engine.strategies import BUILT_IN, Model, Own, Strategy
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
            return Own(name, import_string(name)(**options))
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


def in_use(state: State) -> list[Strategy]:
    """The strategies that visitors get: the default, and the arms of the running experiment."""
    return usable(
        [default_of(state) or conf().STRATEGY, *(state.experiment.arms if state.experiment else ())]
    )


def usable(names: Iterable[str]) -> list[Strategy]:
    """One strategy for each name's arrays, which its options share. Passes over any that cannot be made."""
    strategies: dict[str, Strategy] = {}
    for name in names:
        if not problem_with(name):
            strategies.setdefault(base_name(name), strategy_named(name))
    return list(strategies.values())


def fitted_for(model: Model, name: str | None) -> Model:
    """The model with this strategy's slow fitting done, for a script that tries one that is not in use."""
    strategy = strategy_named(name)
    if not strategy.is_slow or strategy.is_ready(model):
        return model
    from recommender_app.engine.build import finished

    return finished(model, strategy)


def may_say_more_later(name: str) -> bool:
    """Whether a visitor's own box may well hold more tips than the page's impersonal one."""
    return not problem_with(name) and strategy_named(name).may_say_more_later


def _option(text: str) -> tuple[str, Any]:
    key, equals, value = map(str.strip, text.partition("="))
    if not equals:
        raise ValueError(f"write the option {key!r} as name=value, and a fraction as 0.5")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value
