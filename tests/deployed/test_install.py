"""Follows the README in a new virtualenv, with the README's own snippets."""

import os
import re
import subprocess
import sys

import httpx
import pytest

from tests.deployed.host import ROOT, eventually
from tests.helpers import tips_in

pytestmark = pytest.mark.services
SITE = """
from django.shortcuts import render
urlpatterns += [path(url, render, {"template_name": "page.html"}) for url in ("", "one/", "two/", "three/")]
"""
PAGE = """
<title>{{ request.path }}</title>
<nav><a href="/one/">1</a> <a href="/two/">2</a> <a href="/three/">3</a></nav>
"""


def snippet(containing, page="README.md"):
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return next(block for block in blocks if containing in block)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_readme_leads_to_a_box(bare_host, source):
    folder = bare_host.folder
    bare_host.environment = {
        name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"
    }
    bare_host.environment["PATH"] = f"{folder / 'venv' / 'bin'}{os.pathsep}{os.environ['PATH']}"

    def shell(command):
        subprocess.run(["bash", "-ec", command], cwd=folder, env=bare_host.environment, check=True)

    shell(f"{sys.executable} -m venv venv")
    if source == "wheel":
        shell(f"{sys.executable} -m build --outdir dist {ROOT}")
        shell("pip install -q --no-compile dist/*.whl")
    else:
        shell(f"pip install -q --no-compile git+{ROOT.as_uri()}")
    shell("django-admin startproject mysite . && mkdir templates")
    with (folder / "mysite" / "settings.py").open("a") as settings:
        settings.write('TEMPLATES[0]["DIRS"] = ["templates"]\n')
        settings.write(snippet("INSTALLED_APPS").replace("http://127.0.0.1:8000", bare_host.origin))
    with (folder / "mysite" / "urls.py").open("a") as urls:
        urls.write(SITE + snippet("urlpatterns"))
    (folder / "templates" / "page.html").write_text(PAGE + snippet("recommendation_box"))

    migrate, serve, update = snippet("manage.py migrate").strip().splitlines()
    shell(migrate)
    bare_host.start("bash", "-c", serve.replace("runserver", f"runserver {bare_host.port}"))
    eventually(lambda: httpx.get(bare_host.origin).is_success)
    shell(update)
    eventually(lambda: len(tips_in(httpx.get(f"{bare_host.origin}/one/").text)) == 3, 10)
    assert httpx.get(f"{bare_host.origin}/static/recommender_app/tips.js").is_success
    assert "WARNINGS" not in bare_host.log
