"""Jobs that an editor starts in Chromium, on PostgreSQL and through Celery."""

import pytest

from tests.deployed.test_dashboard import SUPERUSER
from tests.helpers import write_sessions
from tests.settings import INSTALLED_APPS

pytestmark = pytest.mark.services
JOBS = "/admin/recommender_app/job/"
PATIENCE = 90_000


@pytest.fixture
def host(full_host):
    full_host.configure({"INSTALLED_APPS": [*INSTALLED_APPS, "tests.host.celery"]}, RETENTION_DAYS=None)
    full_host.manage("shell", "-c", SUPERUSER)
    full_host.start_celery()
    full_host.serve()
    return full_host


@pytest.fixture
def admin(host, chromium):
    page, refusals = chromium.new_context(base_url=host.origin).new_page(), []
    page.set_default_timeout(PATIENCE)
    page.on("response", lambda answer: answer.status in (403, 405, 500) and refusals.append(answer.url))
    page.on("pageerror", lambda error: refusals.append(error))
    page.goto(JOBS)
    page.get_by_label("Username").fill("webmaster")
    page.get_by_label("Password").fill("secret")
    press(page, "Log in")
    yield page
    page.context.close()
    assert refusals == []
    assert "Traceback" not in host.log


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).first.press("Enter")


def reads(page, selector, text):
    from playwright.sync_api import expect  # which `make test` does not install

    expect(page.locator(selector)).to_contain_text(text, timeout=PATIENCE)


def views(host):
    return host.sql("SELECT count(*) FROM recommender_app_view")[0][0]


def test_jobs_wait_their_turn_and_the_screen_follows_them(host, admin):
    from playwright.sync_api import expect

    before = views(host)
    files = [write_sessions(host.folder / f"{name}.csv", [[f"/{name}/"] * 3]) for name in ("g", "h")]
    with host.locked("view", mode="EXCLUSIVE"):  # the first import gets as far as storing its views
        for file in files:
            admin.get_by_label("Access logs").set_input_files(file)
            press(admin, "Import")
        press(admin, "Rebuild the model")
        reads(admin, "#kijk-progress .kijk-job", ["Import", *["Waiting for another job to end"] * 2])
        admin.get_by_label("Access logs").evaluate("field => field.required = false")
        press(admin, "Import")
        admin.get_by_label("Access logs").set_input_files(files[0])
    reads(admin, "#kijk-progress", "The job has ended")
    reads(admin, "#kijk-models tbody tr:first-child", f"{before + 6} views")
    expect(admin.locator("#kijk-models tbody tr:first-child .kijk-badge")).to_have_text("live")
    expect(admin.locator("#kijk-history .kijk-badge:not(.done)")).to_have_count(0)
    assert admin.get_by_label("Access logs").input_value().endswith("g.csv")
    assert "tasks.import_files" in host.log and "tasks.rebuild" in host.log

    admin.goto(JOBS)
    admin.locator("#kijk-imports summary").first.press("Enter")
    press(admin, "Remove the views that it added")
    reads(admin, "#kijk-latest", "The import of h.csv is undone")
    assert views(host) == before + 3
