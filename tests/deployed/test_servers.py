import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.deployed.host import SERVERS, TOP, eventually

pytestmark = pytest.mark.services


@pytest.fixture(params=["gunicorn", "uvicorn"])
def server(request):
    return request.param


@pytest.mark.parametrize("delivery", ["script", "inline"])
@pytest.mark.parametrize("server", SERVERS)
def test_every_worker_has_a_box_from_the_start_and_sigterm_loses_nothing(host, server, delivery):
    host.configure(DELIVERY=delivery)
    host.serve(server)
    assert host.open_many("/h/", 80) == [TOP] * 80
    host.stop()
    assert len(host.views()) == 80
    assert "Traceback" not in host.log


def test_sigterm_loses_nothing_when_a_sync_middleware_moves_us_off_the_main_thread(host, settings):
    host.configure({"MIDDLEWARE": [*settings.MIDDLEWARE, "tests.host.middleware.sync_only"]})
    host.serve("gunicorn-uvicorn")
    host.open_many("/h/", 20)
    host.stop()
    assert len(host.views()) == 20


@pytest.mark.parametrize("delivery", ["script", "inline"])
def test_streams_members_and_failing_transactions(host, server, delivery):
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": "db.sqlite3",
        "OPTIONS": {"transaction_mode": "IMMEDIATE"},
        "ATOMIC_REQUESTS": True,
    }
    host.configure({"DATABASES": {"default": database}}, DELIVERY=delivery)
    host.serve(server)
    member = host.visitor()
    member.get("/sign-in/")
    assert member.get("/stream/").text == "<p>one two</p>"
    assert member.get("/file/").text == "<p>file</p>"
    assert member.open("/leden/dossier/") == []
    for _ in range(10):
        assert member.open("/h/") == TOP
        assert member.get("/failing/").status_code == 500
    host.stop()
    assert len(host.views()) == 10
    assert host.sql("SELECT username FROM auth_user") == [("member",)]
    assert "Kijk ook" not in host.log


def test_async_view_for_a_member(host):
    host.configure(DELIVERY="inline")
    host.serve("uvicorn")
    member = host.visitor()
    member.get("/sign-in/")
    assert member.open("/async/") == TOP
    assert "SynchronousOnlyOperation" not in host.log


def test_pages_are_served_while_the_database_is_locked_and_views_wait(host, server):
    host.serve(server)
    host.open_many("/h/", 10)
    with host.connect() as connection:
        connection.execute("BEGIN EXCLUSIVE")
        # A request that waited for the lock would never be answered.
        assert host.open_many("/h/", 10) == [TOP] * 10
        eventually(lambda: "failed while storing views" in host.log)
        assert all(box in (TOP, []) for box in host.open_many("/h/", 10))
    eventually(lambda: len(host.views()) == 30)
    eventually(lambda: "storing views" in host.faults())
    eventually(lambda: host.visitor().open("/h/") == TOP)


def test_before_migrating_pages_are_served_and_afterwards_boxes_appear(bare_host, server):
    bare_host.serve(server)
    assert bare_host.open_many("/h/", 10) == [[]] * 10
    eventually(lambda: "Kijk ook failed" in bare_host.log)
    time.sleep(3)
    logged = Counter(re.findall("Kijk ook failed.*", bare_host.log))
    assert max(logged.values()) <= {"gunicorn": 2, "uvicorn": 1}[server]  # each at most once a worker
    bare_host.manage("migrate")
    bare_host.learn()
    eventually(lambda: bare_host.open_many("/h/", 10) == [TOP] * 10)


def test_withdrawal_and_a_gone_page_reach_every_worker_in_five_seconds(host, server):
    host.configure(SITES=[host.origin])
    host.serve(server)
    host.manage("recommender_crawl")
    host.manage("recommender_rebuild")
    eventually(lambda: host.open_many("/h/", 10) == [TOP] * 10)
    host.manage("shell", "-c", "import recommender_app; recommender_app.withdraw('/a/')")
    (host.folder / "gone" / "b").touch()
    assert host.visitor().get("/b/").status_code == 404
    time.sleep(5)
    assert host.open_many("/h/", 20) == [["/c/", "/d/", "/e/"]] * 20


def test_new_model_is_swapped_in_without_a_missing_box(host, server):
    host.serve(server)
    (host.folder / "more.csv").write_text(
        "session,time,url\n" + "".join(f"x{n},2026-06-02,/g/\n" for n in range(20))
    )
    host.manage("recommender_import", "more.csv")
    boxes = []
    with ThreadPoolExecutor(1) as pool:
        rebuild = pool.submit(host.manage, "recommender_rebuild")
        eventually(lambda: boxes.extend(host.open_many("/h/", 8)) or all("/g/" in box for box in boxes[-8:]))
        rebuild.result()
    assert {tuple(box) for box in boxes} == {tuple(TOP), ("/g/", "/a/", "/b/")}


def test_database_of_its_own(bare_host):
    databases = {name: {"ENGINE": "django.db.backends.sqlite3", "NAME": name} for name in ("default", "tips")}
    routers = ["recommender_app.routers.RecommenderRouter"]
    bare_host.configure({"DATABASES": databases, "DATABASE_ROUTERS": routers}, DATABASE="tips")
    bare_host.manage("migrate")
    bare_host.manage("migrate", "--database", "tips")
    bare_host.learn()
    bare_host.serve()
    assert bare_host.visitor().open("/h/") == TOP
    bare_host.stop()
    assert len(bare_host.views("tips")) == 1
    assert not bare_host.sql("SELECT name FROM sqlite_master WHERE name LIKE 'recommender%'", "default")
