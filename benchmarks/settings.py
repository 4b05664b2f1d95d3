import os
from pathlib import Path
from typing import Any

FOLDER = Path(os.environ["BENCH_FOLDER"])
SECRET_KEY = "for benchmarks only"
ALLOWED_HOSTS = ["*"]
ROOT_URLCONF = "benchmarks.urls"
STATIC_URL = "/static/"
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "recommender_app", "request"]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "recommender_app.middleware.RecommenderMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [Path(__file__).parent / "templates"],
        "APP_DIRS": True,
    }
]
# The same for the app and the peer, and kind to the peer: a kept connection, and no sync for each commit.
DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": FOLDER / "db.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        },
    }
}
if name := os.environ.get("BENCH_POSTGRESQL"):  # psycopg reads the rest from the PG* variables
    kept = {"OPTIONS": {"pool": True}} if os.environ.get("BENCH_POOL") else {"CONN_MAX_AGE": None}
    DATABASES["default"] = {"ENGINE": "django.db.backends.postgresql", "NAME": name, **kept}
RECOMMENDER = {"SITES": os.environ.get("BENCH_SITE", "").split(), "MODEL_DIR": FOLDER, "API_RATE": 10**9}
if "BENCH_WITHOUT_APP" in os.environ:
    INSTALLED_APPS.remove("recommender_app")
    MIDDLEWARE.pop()
