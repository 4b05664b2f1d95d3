import pytest
from django.conf.urls.i18n import i18n_patterns
from django.db import connection
from django.urls import include, path

from recommender_app.checks import EXPECTED, OURS, SITE_CACHE, check_serving, check_settings
from recommender_app.conf import KEYS


def found():
    return [message.id.removeprefix("recommender_app.") for message in check_settings() + check_serving()]


def test_good_set_up_is_silent():
    assert found() == []
    assert list(EXPECTED) == KEYS


def test_unknown_key_suggests_the_right_one(configure):
    configure(SITE=[])
    assert [(message.id, message.hint) for message in check_settings() + check_serving()] == [
        ("recommender_app.E001", "Did you mean SITES?")
    ]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"SITES": "https://www.example.org"}, "E002"),
        ({"SITES": ["www.example.org"]}, "E002"),
        ({"DELIVERY": "ajax"}, "E002"),
        ({"EXCLUDE": ["("]}, "E002"),
        ({"RETENTION_DAYS": 0}, "E002"),
        ({"DATABASE": "other"}, "E002"),
        ({"SITES": ["http://a.example", "https://a.example"]}, "E003"),
        ({"CRAWL_VIA": {"https://a.example": "http://127.0.0.1"}}, "E003"),
        ({"STRATEGY": "best"}, "E004"),
        ({"STRATEGY": "no.such.Strategy"}, "E004"),
        ({"STRATEGY_OPTIONS": {"exploratory": {"delta": 1}}}, "E004"),
    ],
)
def test_bad_value(configure, keys, expected):
    configure(**keys)
    assert found() == [expected]


@pytest.mark.parametrize(
    ("middleware", "expected"),
    [
        ([], "W005"),
        ([OURS, "django.middleware.gzip.GZipMiddleware"], "W006"),
        (["django.contrib.sessions.middleware.SessionMiddleware", OURS], "W006"),
    ],
)
def test_middleware_missing_or_misplaced(settings, middleware, expected):
    settings.MIDDLEWARE = middleware
    assert found() == [expected]


def test_inline_beside_the_site_cache(settings, configure):
    settings.MIDDLEWARE = [OURS, SITE_CACHE]
    assert found() == []
    configure(DELIVERY="inline")
    assert found() == ["E007"]


def test_urls_missing_or_translated(settings):
    settings.ROOT_URLCONF = (path("", lambda request: None),)
    assert found() == ["W008"]
    settings.ROOT_URLCONF = tuple(i18n_patterns(path("r/", include("recommender_app.urls"))))
    assert found() == ["E009"]


def test_only_sqlite_needs_immediate_transactions(monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "OPTIONS", {})
    assert found() == (["E011"] if connection.vendor == "sqlite" else [])


def test_sqlite_with_atomic_requests_needs_a_database_of_our_own(monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "ATOMIC_REQUESTS", True)
    assert found() == (["W012"] if connection.vendor == "sqlite" else [])
