"""Figures and names for the dashboard."""

from django import template
from django.utils.formats import number_format

from recommender_app.reports.stages import stage_of
from recommender_app.store.strategy_words import strategy_words

register = template.Library()
NOTHING = "\N{EN DASH}"


@register.filter
def number(value: float | None, decimals: int = 0) -> str:
    if value is None:
        return NOTHING
    return number_format(f"{value:.{decimals}f}", decimals, force_grouping=True)


@register.filter
def percent(value: float | None) -> str:
    return NOTHING if value is None else f"{number(value * 100, 1)}%"


@register.filter
def per(amount: float, units: float) -> float | None:
    return amount / units if units else None


@register.filter
def strategy_name(strategy: str) -> str:
    return strategy_words(strategy).name


@register.filter
def strategy_explanation(strategy: str) -> str:
    return strategy_words(strategy).explanation


register.filter("stage", stage_of)
