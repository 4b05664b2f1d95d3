from celery import Celery, signals

app = Celery("host")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@signals.worker_process_init.connect
def use_small_shards(**kwargs):
    from recommender_app.jobs.rebuild import shards

    shards.VIEWS_PER_SHARD = 10
