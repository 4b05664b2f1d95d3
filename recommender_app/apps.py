from importlib import import_module

from django.apps import AppConfig, apps


class RecommenderConfig(AppConfig):
    name = "recommender_app"
    verbose_name = "Kijk ook"
    default_auto_field = "django.db.models.AutoField"

    def ready(self) -> None:
        import_module("recommender_app.checks")
        if apps.is_installed("wagtail"):
            import_module("recommender_app.integrations.wagtail")
