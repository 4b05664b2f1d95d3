from importlib import import_module

from django.apps import AppConfig, apps
from django.conf import settings
from django.db import connections


class RecommenderConfig(AppConfig):
    name = "recommender_app"
    verbose_name = "Kijk ook"
    default_auto_field = "django.db.models.AutoField"

    def ready(self) -> None:
        import_module("recommender_app.checks")
        _let_sqlite_writers_wait()
        if apps.is_installed("wagtail"):
            import_module("recommender_app.integrations.wagtail")


def _let_sqlite_writers_wait() -> None:
    """A transaction that reads and then writes fails at once beside another writer, unless it is immediate.

    Only for a database of our own. For the site's database, a check asks for the same.
    """
    given = getattr(settings, "RECOMMENDER", None)  # not checked yet
    alias = str(given.get("DATABASE", "default")) if isinstance(given, dict) else "default"
    if alias != "default" and alias in connections and connections[alias].vendor == "sqlite":
        own = connections[alias].settings_dict
        if not own["ATOMIC_REQUESTS"]:  # which would make each of the site's requests a writer
            own["OPTIONS"] = {"transaction_mode": "IMMEDIATE"} | own["OPTIONS"]
