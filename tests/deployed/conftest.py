import secrets
import shutil

import pytest

from tests.deployed.host import Host


@pytest.fixture(scope="session")
def learned_database(tmp_path_factory):
    host = Host(tmp_path_factory.mktemp("learned"))
    host.manage("migrate")
    host.learn()
    return host.folder / "db.sqlite3"


@pytest.fixture
def bare_host(tmp_path):
    host = Host(tmp_path)
    yield host
    host.close()


@pytest.fixture
def host(bare_host, learned_database):
    """Migrated, and with tips in the order /a/, /b/, /c/..."""
    shutil.copy(learned_database, bare_host.folder)
    return bare_host


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    from tests.deployed.services import FullHost, Postgres

    postgres = Postgres()
    host = FullHost(tmp_path_factory.mktemp("learned"), postgres, "learned")
    host.manage("migrate")
    host.learn()
    yield postgres
    postgres.close()


@pytest.fixture
def full_host(postgres, tmp_path):
    """The same, on PostgreSQL and with Redis running."""
    from tests.deployed.services import FullHost

    host = FullHost(tmp_path, postgres, f"host_{secrets.token_hex(4)}", template="learned")
    host.start_redis()
    yield host
    host.close()


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), ignore_default_args=["--disable-back-forward-cache"]
        )
