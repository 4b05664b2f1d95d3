"""Jobs that a web worker starts without Celery."""

import sys

import pytest

from tests.deployed.host import eventually, kill_all

LAUNCH = """
import sys, time
from django.db import connection
from recommender_app.jobs.runner.launch import launch
sys.executable = "the-server"  # as under uWSGI and mod_wsgi
launch("prune")
print("connection:", connection.connection, flush=True)
time.sleep(60)
"""


@pytest.mark.services
def test_job_leaves_no_connection_in_its_starter_and_outlives_it(full_host):
    host = full_host
    with host.locked("view"):
        starter = host.start(sys.executable, "-m", "django", "shell", "-c", LAUNCH)
        eventually(lambda: "connection:" in host.log)
        kill_all(starter)
    assert "connection: None" in host.log
    eventually(lambda: host.sql("SELECT status FROM recommender_app_job WHERE kind = 'prune'") == [("done",)])
