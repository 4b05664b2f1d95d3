"""A host on a PostgreSQL and a Redis of its own, which a test may stop."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import redis
from celery import Celery

from tests.deployed.host import Host, eventually, free_port


class Postgres:
    def __init__(self):
        self.port, self.folder = free_port(), tempfile.mkdtemp()
        self.user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--auth", "trust", "--username", "postgres", "--encoding", "UTF8", "--no-sync")
        self.start()

    def _run(self, program, *arguments):
        found = shutil.which(program) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
        command = [found, "-D", self.folder, *arguments]
        subprocess.run(command, user=self.user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -k {self.folder} -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-l", f"{self.folder}/log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "fast")

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def connect(self, name="postgres", autocommit=True):
        return psycopg.connect(
            host="127.0.0.1", port=self.port, user="postgres", dbname=name, autocommit=autocommit
        )


class FullHost(Host):
    def __init__(self, folder, postgres, name, template="template1"):
        super().__init__(folder)
        self.postgres, self.name, self.redis_port = postgres, name, free_port()
        with postgres.connect() as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        database = {"NAME": name, "USER": "postgres", "HOST": "127.0.0.1", "PORT": postgres.port}
        self.broker = f"redis://127.0.0.1:{self.redis_port}/0"
        self.configure(
            {
                "DATABASES": {"default": {"ENGINE": "django.db.backends.postgresql", **database}},
                "CELERY_BROKER_URL": self.broker,
                "CELERY_RESULT_BACKEND": self.broker,
                "CELERY_BROKER_TRANSPORT_OPTIONS": {"visibility_timeout": 1},
            }
        )

    def connect(self, name=None):
        return self.postgres.connect(self.name)

    def configure_database(self, **keys):
        self.settings["DATABASES"]["default"] |= keys
        self.configure()

    def backends(self, condition):
        """The number of connections to the host's database that meet the condition."""
        query = f"SELECT count(*) FROM pg_stat_activity WHERE datname = '{self.name}' AND {condition}"
        return self.sql(query)[0][0]

    def locked(self, *tables, mode="ACCESS EXCLUSIVE"):
        """The tables stay locked until the connection closes."""
        connection = self.postgres.connect(self.name, autocommit=False)
        names = ", ".join(f"recommender_app_{table}" for table in tables)
        connection.execute(f"LOCK TABLE {names} IN {mode} MODE")
        return connection

    def start_redis(self):
        self.redis = self.start(
            "redis-server", "--bind", "127.0.0.1", "--port", self.redis_port, "--save", ""
        )
        eventually(self._redis_answers)

    def _redis_answers(self):
        try:
            return redis.Redis.from_url(self.broker).ping()
        except redis.ConnectionError:
            return False

    def start_celery(self):
        options = f"-c 2 -l info -n worker{len(self.processes)} --without-mingle --without-gossip"
        return self.start(
            sys.executable, "-m", "celery", "-A", "tests.host.celery", "worker", *options.split()
        )

    def send(self, task, **arguments):
        with Celery(broker=self.broker, set_as_current=False) as app:
            app.send_task(f"recommender_app.tasks.{task}", kwargs=arguments)

    def rebuilds(self):
        """The status and stage of each rebuild after the first."""
        return self.sql("SELECT status, stage FROM recommender_app_job WHERE kind = 'rebuild' ORDER BY id")[
            1:
        ]

    def digests(self):
        join = "recommender_app_build build JOIN recommender_app_blob blob ON blob.id = blob_id"
        return [digest for (digest,) in self.sql(f"SELECT digest FROM {join} ORDER BY build.id")]
