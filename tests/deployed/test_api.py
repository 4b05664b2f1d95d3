import re
import subprocess
import sys

import httpx
import pytest

from tests.conftest import ScriptedSite
from tests.deployed.browser import box
from tests.deployed.host import eventually
from tests.helpers import BROWSER, RANKED_SESSIONS, write_sessions
from tests.host.urls import LETTERS

pytestmark = pytest.mark.services
API = "/recommender/api/v1/"
# Defaults that would break every endpoint, if they applied.
CONTRARY = {
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.BrowsableAPIRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.FormParser"],
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.AnonRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"anon": "1/day"},
    "DEFAULT_VERSIONING_CLASS": "rest_framework.versioning.NamespaceVersioning",
    "ALLOWED_VERSIONS": ["v9"],
    "EXCEPTION_HANDLER": "builtins.divmod",
    "UNAUTHENTICATED_USER": None,
    "DATETIME_FORMAT": "%s",
}
SUPERUSER = "from django.contrib.auth.models import User; User.objects.create_superuser('robot')"


def test_schemathesis_finds_no_fault_whatever_the_projects_own_defaults(host, settings):
    apps = [*settings.INSTALLED_APPS, "rest_framework.authtoken"]
    host.configure({"INSTALLED_APPS": apps, "REST_FRAMEWORK": CONTRARY}, API_RATE=None)
    host.manage("migrate")
    host.manage("shell", "-c", SUPERUSER)
    token = re.search(r"token (\w{40})", host.manage("drf_create_token", "robot"))[1]
    host.serve()
    assert len(httpx.get(f"{host.origin}{API}tips/?url=/h/").json()["tips"]) == 3
    assert httpx.get(f"{host.origin}{API}pushes/").status_code == 401
    assert httpx.get(f"{host.origin}{API}pushes/", headers={"Authorization": f"Token {token}"}).is_success
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        f"{host.origin}{API}schema/",
        "--checks",
        checks,
    ]
    command += ["--url", host.origin + API[:-1], "--seed", "1", "--max-examples", "25"]
    command += [
        "--phases",
        "coverage,fuzzing",
        "-H",
        f"Authorization: Token {token}",
        "-H",
        f"User-Agent: {BROWSER}",
    ]
    result = subprocess.run(command, cwd=host.folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Tested: 12" in result.stdout
    assert "Kijk ook failed" not in host.log


@pytest.fixture
def static_site(bare_host):
    """On a port of its own, crawled by the host."""
    host, site = bare_host, ScriptedSite()
    tag = f'<script src="{host.origin}/recommender/embed.js" defer></script>'
    site.update(
        {path: f'<html lang="nl"><title>&lt;b&gt;{path}</title><main>Tekst</main>{tag}' for path in LETTERS}
    )
    site["/"] = f"<html lang='nl'><title>Home</title><main>Welkom</main>{tag}"
    site["/sitemap.xml"] = (
        "<urlset>" + "".join(f"<url><loc>{path}</loc></url>" for path in LETTERS) + "</urlset>"
    )
    host.configure(SITES=[host.origin, site.origin])
    host.manage("migrate")
    host.serve()
    host.manage("recommender_crawl")
    sessions = [[site.origin + path for path in session] for session in RANKED_SESSIONS]
    host.manage("recommender_import", write_sessions(host.folder / "views.csv", sessions))
    host.manage("recommender_rebuild")
    host.stop()
    host.serve()
    yield site
    site.close()


def shows(page, *tips):
    eventually(lambda: page.wait_for_timeout(20) or box(page) == list(tips), 10)


def test_static_site_gets_personal_tips_and_shows_on_the_dashboard(bare_host, static_site, chromium):
    context = chromium.new_context(base_url=static_site.origin, user_agent=BROWSER)
    page = context.new_page()
    page.goto("/h/")
    shows(page, "/a/", "/b/", "/c/")
    assert page.locator(".recommender-box").inner_text().split("\n")[:2] == ["Tip! kijk ook bij", "<b>/a/"]
    page.locator(".recommender-box a").first.click()
    shows(page, "/b/", "/c/", "/d/")
    page.goto("/g/")
    shows(page, "/b/", "/c/", "/d/")
    assert context.cookies() == []
    eventually(
        lambda: [view[::2] for view in bare_host.views()] == [("/h/", False), ("/a/", True), ("/g/", False)]
    )

    bare_host.manage("shell", "-c", SUPERUSER.replace("'robot'", "'webmaster', '', 'secret'"))
    page.goto(f"{bare_host.origin}/admin/recommender_app/overview/?days=7")
    page.get_by_label("Username").fill("webmaster")
    page.get_by_label("Password").fill("secret")
    page.get_by_label("Password").press("Enter")
    page.get_by_role("link", name="<b>/a/").wait_for()
    assert "Page views: 3. Views with a box: 3. Clicks on tips: 1." in page.locator("main").inner_text()
