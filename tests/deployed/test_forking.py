"""A server may fork after it has loaded the site, with or without telling Python."""

from concurrent.futures import ThreadPoolExecutor

import pytest

pytestmark = pytest.mark.services
LOAD_AND_LIST = """
import os, time, tests.host.wsgi
time.sleep(1)
files = [os.path.realpath(f"/proc/self/fd/{number}") for number in os.listdir("/proc/self/fd")]
import threading
print(threading.active_count(), sum("socket:" in name for name in files))
"""


@pytest.fixture
def host(full_host):
    full_host.configure_database(OPTIONS={"pool": True})
    return full_host


def test_loading_the_site_leaves_no_thread_and_no_socket(host):
    assert host.python("-c", LOAD_AND_LIST).split() == ["1", "0"]


@pytest.mark.parametrize("server", ["uwsgi", "gunicorn-preload"])
def test_each_of_the_hosts_queries_gets_its_own_row(host, server):
    host.serve(server)
    values = [f"value{number}" for number in range(160)]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda value: host.visitor().get(f"/echo/{value}/").text, values))
    assert answers == values
