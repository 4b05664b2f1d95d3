"""What an editor saves in one worker reaches all of them, on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.deployed.host import TOP, eventually
from tests.deployed.test_dashboard import SUPERUSER

pytestmark = pytest.mark.services
WORKERS = 3


def test_rules_reach_every_worker_and_simultaneous_clicks_store_one(full_host):
    host = full_host
    host.manage("shell", "-c", SUPERUSER)
    host.serve("gunicorn", "--workers", WORKERS)
    host.reach_workers(WORKERS)
    ids = dict(host.sql("SELECT path, id FROM recommender_app_page"))
    editor = host.visitor()
    editor.get("/admin/login/")

    def post(url, **form):
        answer = editor.post(url, data=form | {"csrfmiddlewaretoken": editor.cookies["csrftoken"]})
        assert answer.status_code == 302

    def press(path, button, **form):
        post(f"/admin/recommender_app/page/{ids[path]}/change/", do=button, **form)

    def everyone_gets(box):
        eventually(lambda: host.open_many("/h/", 10 * WORKERS) == [box] * 10 * WORKERS, 60)

    post("/admin/login/", username="webmaster", password="secret")
    everyone_gets(TOP)
    press("/g/", "push", by_hand=50)
    everyone_gets(["/g/", "/a/", "/b/"])
    press("/f/", "pin", section="*")
    press("/a/", "block")
    everyone_gets(["/f/", "/g/", "/b/"])
    press("/g/", "end_push")
    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(lambda _: post("/admin/recommender_app/block/add/", pattern="/b*"), range(2 * WORKERS)))
    everyone_gets(["/f/", "/c/", "/d/"])
    assert host.sql("SELECT pattern FROM recommender_app_block") == [("/b*",)]
    assert "Traceback" not in host.log
