import sys

import pytest

from tests.deployed.host import eventually, free_port

pytestmark = pytest.mark.services


def test_rebuild_as_a_task_on_redis(host):
    port = free_port()
    host.start("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "")
    host.configure({"CELERY_BROKER_URL": f"redis://127.0.0.1:{port}/0"})
    host.start(sys.executable, "-m", "celery", "-A", "tests.host.celery", "worker", "--concurrency", "1")
    host.python("-m", "celery", "-A", "tests.host.celery", "call", "recommender_app.tasks.rebuild")
    eventually(lambda: host.sql("SELECT live_id FROM recommender_app_state") == [(2,)], 60)
