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
