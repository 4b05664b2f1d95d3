from django.apps import AppConfig


class SmallShards(AppConfig):
    """Makes a rebuild of a few views fan out, in whichever process plans it."""

    name = "tests.deployed"

    def ready(self):
        from recommender_app.jobs.rebuild import shards

        shards.VIEWS_PER_SHARD = 10
