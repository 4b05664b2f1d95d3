"""The keys of the RECOMMENDER setting, and their defaults."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import lru_cache
from os import PathLike
from typing import Any, TypeVar, cast

from django.conf import settings
from django.core.signals import setting_changed
from django.dispatch import receiver
from django.http import HttpRequest

F = TypeVar("F", bound=Callable[..., Any])
_cache_clearers: list[Callable[[], None]] = []


@dataclass(frozen=True)
class Conf:
    SITES: Sequence[str] = ()
    DELIVERY: str = "script"
    STRATEGY: str = "blend"
    STRATEGY_OPTIONS: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    EXCLUDE: Sequence[str] = ()
    PAGE_PARAMETERS: Sequence[str] = ()
    CONSENT: str | Callable[[HttpRequest], bool] | None = None
    RETENTION_DAYS: int | None = 395
    CRAWL_VIA: Mapping[str, str] = field(default_factory=dict)
    CRAWL_LIMIT: int = 150_000
    CRAWL_THREADS: int = 4
    # Django's error reports hide a key with "PASS" in its name.
    STAGING_PASSWORDS: Mapping[str, str] = field(default_factory=dict, repr=False)
    API_RATE: int | None = 600
    API_AUTHENTICATION: Sequence[str] | None = None
    DATABASE: str = "default"
    MODEL_DIR: str | PathLike[str] | None = None


KEYS = [key.name for key in fields(Conf)]


def cached_per_settings(size: int = 1) -> Callable[[F], F]:
    """An LRU cache that `override_settings` empties."""

    def decorate(function: F) -> F:
        cached = lru_cache(size)(function)
        _cache_clearers.append(cached.cache_clear)
        return cast(F, cached)

    return decorate


@receiver(setting_changed)
def _clear_caches(**kwargs: Any) -> None:
    for clear in _cache_clearers:
        clear()


@cached_per_settings()
def conf() -> Conf:
    given = getattr(settings, "RECOMMENDER", {})
    return Conf(**{key: given[key] for key in KEYS if key in given})


def under_test_runner() -> bool:
    # Django's runner and pytest-django call setup_test_environment; pytest imports test modules before that.
    test_state = getattr(sys.modules.get("django.test.utils"), "_TestState", None)
    return hasattr(test_state, "saved_data") or ("pytest" in sys.modules and "PYTEST_VERSION" in os.environ)
