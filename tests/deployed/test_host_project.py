"""What a host project does besides serving: running its tests, and living without Celery."""

import pytest

HOST_TESTS = """
from django.test import TestCase
from tests.helpers import Visitor
from tests.host.wsgi import application

class PageTest(TestCase):
    def test_page(self):
        with self.assertNumQueries(0):
            Visitor().open("/a/")
"""

WITHOUT_CELERY = """
import sys
sys.modules["celery"] = sys.modules["redis"] = None
from tests.host.wsgi import application
from tests.helpers import Visitor, run
assert len(Visitor().open("/h/")) == 3
assert not {"scipy", "sklearn", "polars", "httpx"} & set(sys.modules), "a web worker imports too much"
print(run("recommender_update"))
"""


@pytest.mark.parametrize("runner", [["django", "test"], ["pytest", "-p", "no:cacheprovider"]])
def test_hosts_tests_pass_and_leave_its_real_database_alone(host, runner):
    (host.folder / "test_pages.py").write_text(HOST_TESTS)
    before = (host.folder / "db.sqlite3").read_bytes()
    output = host.python("-m", *runner)
    assert "Ran 1 test" in output or "1 passed" in output
    assert (host.folder / "db.sqlite3").read_bytes() == before


def test_everything_works_without_celery_and_a_worker_stays_light(host):
    assert "is live" in host.python("-c", WITHOUT_CELERY)
    assert len(host.views()) == 1
