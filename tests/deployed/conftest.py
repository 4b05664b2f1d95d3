import secrets
import shutil

import pytest

from tests.deployed.host import Host
from tests.deployed.shared_site import CHAPTERS, SharedSite
from tests.helpers import BROWSER, write_pages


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
            executable_path=shutil.which("chromium"),
            ignore_default_args=["--disable-back-forward-cache"],
            args=[f"--user-agent={BROWSER}"],  # a new tab makes its first request before Playwright sets that
        )


@pytest.fixture
def window(chromium):
    """A function that opens a new visitor's window on a site."""
    contexts = []

    def window(site, **options):
        contexts.append(chromium.new_context(base_url=site.origin, user_agent=BROWSER, **options))
        return contexts[-1].new_page()

    yield window
    for context in contexts:
        context.close()


@pytest.fixture(scope="session")
def start_site(tmp_path_factory, learned_database):
    """A function that gives the running site for a delivery and a module of settings."""
    larger, sites = Host(tmp_path_factory.mktemp("larger")), {}
    shutil.copy(learned_database, larger.folder)
    larger.manage("recommender_import", "--pages", write_pages(larger.folder / "pages.jsonl", CHAPTERS))
    larger.manage("recommender_rebuild")

    def start_site(delivery, settings="tests.host.settings"):
        if not (site := sites.get((delivery, settings))):
            site = sites[delivery, settings] = SharedSite(tmp_path_factory.mktemp(delivery), delivery)
            shutil.copy(larger.folder / "db.sqlite3", site.folder)
            site.environment["DJANGO_SETTINGS_MODULE"] = settings
            site.serve()
        site.draw()
        site.forget_views()
        return site

    yield start_site
    for site in sites.values():
        site.close()


@pytest.fixture
def served(start_site, delivery):
    return start_site(delivery)


@pytest.fixture
def scripted(start_site):
    return start_site("script")
