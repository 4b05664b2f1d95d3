"""A Celery beat schedule. A settings file may import this."""

from celery.schedules import crontab

BEAT_SCHEDULE = {
    "kijkook-update": {
        "task": "recommender_app.tasks.update",
        "schedule": crontab(minute="17"),
        "options": {"expires": 3000},  # so that updates do not pile up while the workers are down
    },
}
