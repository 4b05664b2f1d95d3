"""Reports only read. It is for each door to have the roll-ups catch up."""

import time

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from recommender_app.models import Day, Experiment, Page, Push, View, ViewRow
from recommender_app.reports.experiments import Report
from recommender_app.reports.overview import Overview
from recommender_app.reports.pages import PageFacts
from recommender_app.reports.pushes import result_of
from recommender_app.reports.traffic import Traffic

ADMIN = "/admin/recommender_app"


@pytest.fixture
def uncounted(learn):
    """A push, an experiment, and a view of today that is in no roll-up."""
    learn(["/a/", "/b/"], [["/a/", "/b/"]])
    page = Page.objects.get(path="/a/")
    push = Push.objects.create(page=page)
    experiment = Experiment.objects.create(name="Two arms", arms=["blend", "popular"])
    View.insert([ViewRow(1, 1, int(time.time() * 1000), page.pk)])
    return {"page": page, "push": push, "experiment": experiment}


def test_reports_make_no_write_query(uncounted):
    with CaptureQueriesContext(connection) as queries:
        traffic = Traffic.latest()
        assert (traffic.is_complete, traffic.top_tips()) == (False, [])
        assert Report.of(uncounted["experiment"]).table_4()
        assert not result_of(uncounted["push"]).is_complete
        assert PageFacts().of(uncounted["page"]).views == 0
        assert Overview(30).health.steps and Overview(30).figures()
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


@pytest.mark.parametrize(
    "door",
    [
        f"{ADMIN}/overview/",
        f"{ADMIN}/page/",
        f"{ADMIN}/page/{{page.pk}}/change/",
        f"{ADMIN}/push/{{push.pk}}/change/",
        f"{ADMIN}/experiment/{{experiment.pk}}/change/",
        f"{ADMIN}/experiment/{{experiment.pk}}/export/",
        "/recommender/api/v1/statistics/",
    ],
)
def test_door_has_new_views_counted(admin_client, uncounted, door):
    assert admin_client.get(door.format(**uncounted)).status_code == 200
    assert Day.objects.latest("date").views == 1
