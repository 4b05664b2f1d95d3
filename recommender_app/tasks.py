"""The jobs as Celery tasks. Only Celery's own discovery imports this module."""

from celery import shared_task

from recommender_app.jobs.crawl import crawl as crawl_job
from recommender_app.jobs.prune import prune as prune_job
from recommender_app.jobs.rebuild import rebuild as rebuild_job
from recommender_app.jobs.update import update as update_job


@shared_task
def crawl() -> str:
    return crawl_job()


@shared_task
def rebuild() -> str:
    return rebuild_job()


@shared_task
def prune() -> str:
    return prune_job()


@shared_task
def update() -> str:
    return update_job()
