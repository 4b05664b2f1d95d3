"""Strategies by name. A name may carry options: "exploratory:selection=greedy,delta_other=0.5"."""

import json
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import import_string

from recommender_app.conf import cached_per_settings, conf
from recommender_app.engine.strategies import BUILT_IN, Guarded, Strategy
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
        return BUILT_IN[name](**options) if name in BUILT_IN else Guarded(import_string(name)(**options))
    except (ImportError, TypeError, ValueError) as error:
        raise ImproperlyConfigured(f"The strategy {name!r} cannot be made: {error}") from error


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


def needs_map(name: str | None) -> bool:
    return base_name(name or conf().STRATEGY) == "clusters"


def may_say_more_later(name: str) -> bool:
    """Whether a visitor's own box may well hold more tips than the page's impersonal one."""
    base = base_name(name or conf().STRATEGY)
    return base in ("clusters", "manual") or "." in base


def _option(text: str) -> tuple[str, Any]:
    key, equals, value = map(str.strip, text.partition("="))
    if not equals:
        raise ValueError(f"write the option {key!r} as name=value")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value
