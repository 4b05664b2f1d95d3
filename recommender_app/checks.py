"""System checks for each mistake in setting the app up."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from os import PathLike
from typing import Any

from django.conf import settings
from django.core import checks
from django.db import connections
from django.urls import NoReverseMatch, reverse
from django.utils import translation
from django.utils.module_loading import import_string

from recommender_app.catalogue.addresses import site_of, sites
from recommender_app.conf import KEYS, conf
from recommender_app.models import database
from recommender_app.store.strategies import problem_with

OURS = "recommender_app.middleware.RecommenderMiddleware"
BELONG_ABOVE = ("django.middleware.security.SecurityMiddleware", "django.middleware.gzip.GZipMiddleware")
SITE_CACHE = "django.middleware.cache.UpdateCacheMiddleware"
BELONG_BELOW = (
    SITE_CACHE,
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.flatpages.middleware.FlatpageFallbackMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.middleware.locale.LocaleMiddleware",
)


def _is_url(value: Any) -> bool:
    return isinstance(value, str) and bool(
        re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?(/[^?#\s]*)?", value)
    )


def _is_pattern(value: Any) -> bool:
    try:
        return isinstance(value, str) and bool(re.compile(value))
    except re.error:
        return False


def _is_importable(value: Any) -> bool:
    try:
        return isinstance(value, str) and bool(import_string(value))
    except ImportError:
        return False


def _is_login(value: Any) -> bool:
    return isinstance(value, str) and (not value or ":" in value)


def _is_count(value: Any) -> bool:
    return type(value) is int and value > 0


def _list_of(is_item: Any) -> Any:
    return lambda value: isinstance(value, list | tuple) and all(map(is_item, value))


def _dict_of(is_key: Any, is_item: Any) -> Any:
    return lambda value: (
        isinstance(value, dict) and all(map(is_key, value)) and all(map(is_item, value.values()))
    )


def _instance(kind: Any) -> Any:
    return lambda value: isinstance(value, kind)


EXPECTED = {
    "SITES": (_list_of(_is_url), 'a list of addresses such as "https://www.example.org"'),
    "DELIVERY": (lambda value: value in ("script", "inline"), '"script" or "inline"'),
    "STRATEGY": (_instance(str), "a strategy's name or dotted path"),
    "STRATEGY_OPTIONS": (
        _dict_of(_instance(str), _instance(dict)),
        "a dict of options for each strategy's name",
    ),
    "EXCLUDE": (_list_of(_is_pattern), "a list of regular expressions"),
    "PAGE_PARAMETERS": (_list_of(_instance(str)), "a list of query parameters' names"),
    "CONSENT": (
        lambda value: isinstance(value, str | None) or callable(value),
        "a cookie's name or a callable",
    ),
    "RETENTION_DAYS": (lambda value: value is None or _is_count(value), "a number of days, or None"),
    "CRAWL_VIA": (_dict_of(_is_url, _is_url), "a dict from a site's address to its inner address"),
    "CRAWL_LIMIT": (_is_count, "a whole number above 0"),
    "CRAWL_THREADS": (_is_count, "a whole number above 0"),
    "STAGING_PASSWORDS": (
        _dict_of(_is_url, _is_login),
        'a dict from a staging site\'s address to "name:password", or to "" if it has no password',
    ),
    "API_RATE": (lambda value: value is None or _is_count(value), "a number of requests a minute, or None"),
    "API_AUTHENTICATION": (
        lambda value: value is None or _list_of(_is_importable)(value),
        "a list of dotted paths of authentication classes",
    ),
    "DATABASE": (lambda value: value in list(settings.DATABASES), "an alias in DATABASES"),
    "MODEL_DIR": (_instance(str | PathLike | None), "a folder's path"),
}


@checks.register("recommender_app", "recommender_jobs")
def check_settings(**kwargs: Any) -> list[checks.CheckMessage]:
    return list(_settings()) or [*_sites(), *_strategies(), *_database()]


@checks.register("recommender_app")
def check_serving(**kwargs: Any) -> list[checks.CheckMessage]:
    return [] if any(_settings()) else [*_middleware(), *_urls()]


def _error(number: int, message: str, hint: str | None = None) -> checks.Error:
    return checks.Error(message, hint, id=f"recommender_app.E{number:03}")


def _warning(number: int, message: str, hint: str) -> checks.Warning:
    return checks.Warning(message, hint, id=f"recommender_app.W{number:03}")


def _settings() -> Iterator[checks.CheckMessage]:
    given = getattr(settings, "RECOMMENDER", {})
    if not isinstance(given, dict):
        yield _error(2, "RECOMMENDER must be a dict.")
        return
    for key, value in given.items():
        if key not in KEYS:
            close = get_close_matches(str(key).upper(), KEYS, 1)
            hint = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(KEYS)}."
            yield _error(1, f"RECOMMENDER has no key {key!r}.", hint)
        elif not EXPECTED[key][0](value):
            may_hold_password = key == "STAGING_PASSWORDS" or re.search(r"://\S*@", repr(value))
            instead = "" if may_hold_password else f", not {value!r}"
            yield _error(2, f"RECOMMENDER[{key!r}] must be {EXPECTED[key][1]}{instead}.")


def _sites() -> Iterator[checks.CheckMessage]:
    if len(conf().SITES) > len(sites()):
        yield _error(3, "SITES names one host twice.", "List each host once, by its home page.")
    for key in ("CRAWL_VIA", "STAGING_PASSWORDS"):
        for public in getattr(conf(), key):
            if site_of(public).name not in sites():
                yield _error(3, f"{key} names {public}, which is not in SITES.")


def _strategies() -> Iterator[checks.CheckMessage]:
    for name in dict.fromkeys([conf().STRATEGY, *conf().STRATEGY_OPTIONS]):
        if problem := problem_with(name):
            yield _error(4, problem)


def _middleware() -> Iterator[checks.CheckMessage]:
    ours = _place(OURS)
    if ours is None:
        yield _warning(
            5, "The middleware is missing, so no view is recorded.", f'Add "{OURS}" to MIDDLEWARE.'
        )
        return
    for other in BELONG_ABOVE + BELONG_BELOW:
        place, belongs_above = _place(other), other in BELONG_ABOVE
        if place is not None and (place < ours) != belongs_above:
            yield _warning(
                6,
                f"RecommenderMiddleware must come {'after' if belongs_above else 'before'} {other}.",
                "Start MIDDLEWARE with SecurityMiddleware, GZipMiddleware if you use it, and then ours.",
            )
    if conf().DELIVERY == "inline" and _place(SITE_CACHE) is not None:
        yield _error(7, "Inline delivery cannot be used with Django's cache middleware.", 'Use "script".')


def _place(path: str) -> int | None:
    """Where a middleware class, or a subclass of it, stands in MIDDLEWARE."""
    for place, listed in enumerate(settings.MIDDLEWARE):
        try:
            ancestors = getattr(import_string(listed), "__mro__", ())
        except ImportError:
            continue
        if any(f"{ancestor.__module__}.{ancestor.__name__}" == path for ancestor in ancestors):
            return place
    return None


def _urls() -> Iterator[checks.CheckMessage]:
    if not getattr(settings, "ROOT_URLCONF", None):
        return
    hint = 'Add path("recommender/", include("recommender_app.urls")) to urlpatterns, outside i18n_patterns.'
    try:
        paths = {translation.override(language)(reverse)("recommender_app:view") for language in ("en", "nl")}
    except NoReverseMatch:
        yield _warning(8, "The app's URLs are not included, so no box is shown.", hint)
    else:
        if len(paths) > 1:
            yield _error(9, "The app's URLs differ by language.", hint)


def _database() -> Iterator[checks.CheckMessage]:
    alias = database()
    if conf().DATABASE not in ("default", alias):
        hint = 'Put "recommender_app.routers.RecommenderRouter" first in DATABASE_ROUTERS.'
        yield _error(10, f"Nothing routes the app's tables to the database {conf().DATABASE!r}.", hint)
        return
    if alias != "default" or connections[alias].vendor != "sqlite":
        return
    given, own = connections[alias].settings_dict, 'a database of its own with RECOMMENDER["DATABASE"].'
    if (given["OPTIONS"].get("transaction_mode") or "").upper() not in ("IMMEDIATE", "EXCLUSIVE"):
        yield _error(
            11,
            'On SQLite, storing views could fail your own transactions with "database is locked".',
            f'Set DATABASES["default"]["OPTIONS"] = {{"transaction_mode": "IMMEDIATE"}}, '
            f"or give the app {own}",
        )
    elif given["ATOMIC_REQUESTS"]:
        yield _warning(
            12,
            "With ATOMIC_REQUESTS and IMMEDIATE transactions, SQLite serves one request at a time.",
            f"Remove transaction_mode, and give the app {own}",
        )
