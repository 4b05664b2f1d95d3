from typing import Any

from django.db.models import Model

from recommender_app.conf import conf


class RecommenderRouter:
    """Keeps the app's tables, and no others, in the database that RECOMMENDER["DATABASE"] names."""

    def db_for_write(self, model: type[Model], **hints: Any) -> str | None:
        return conf().DATABASE if model._meta.app_label == "recommender_app" else None

    db_for_read = db_for_write

    def allow_migrate(self, db: str, app_label: str, **hints: Any) -> bool | None:
        if app_label == "recommender_app":
            return db == conf().DATABASE
        return False if db == conf().DATABASE != "default" else None
