"""Each screen of the admin: the slowest of three loads, each of which has to count the last day's views."""

import time
from dataclasses import replace
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from benchmarks.projects import Projects, command
from benchmarks.table import row
from benchmarks.trails import live_model, walks

EXPERIMENT_DAYS = 30


def run(projects: Projects) -> None:
    for site, project in projects.both().items():
        with replace(project, settings="benchmarks.admin_settings").process() as call:
            for screen, seconds in call(_measure).items():
                row(f"{screen}, {site}", seconds * 1000, "limit", 1000, "ms")


def _measure() -> dict[str, float]:
    from django.contrib.auth.models import User

    from recommender_app.models import Block, Day, Pin, Push, Related

    command("migrate")
    client = Client()
    client.force_login(User.objects.get_or_create(username="webmaster", is_staff=True, is_superuser=True)[0])

    client.get("/admin/")  # a process's first request imports the project

    def load(address: str) -> float:
        Day.objects.filter(date=Day.objects.latest("date").date).update(counted=0)
        start = time.perf_counter()
        assert client.get(f"/admin/recommender_app/{address}").status_code == 200
        return time.perf_counter() - start

    try:
        return {screen: max(load(address) for _ in range(3)) for screen, address in _screens().items()}
    finally:
        for rule in (Block, Pin, Push, Related):
            rule.objects.all().delete()


def _screens() -> dict[str, str]:
    from recommender_app.models import Block, Evaluation, Page, Pin, Push, Related

    experiment = _experiment()
    if not Evaluation.objects.exists():
        command("recommender_evaluate", "--strategy", "blend", "popular")
    trail = live_model().pages.ids[walks(0, 1)[0][:5]].tolist()
    push = Push.objects.create(page_id=trail[0])
    Push.objects.update(changed=timezone.now() - timedelta(EXPERIMENT_DAYS))
    Pin.objects.create(page_id=trail[1], pattern="/topic-1*")
    Related.objects.create(page_id=trail[0], target_id=trail[-1])
    Block.objects.create(pattern="*/page-77*")
    steps = ",".join(map(str, trail))
    return {
        "Overview": "overview/",
        "Overview of a year": "overview/?days=365",
        "Pages": "page/",
        "Pages, searched": "page/?q=topic+1",
        "Pages, most shown": "page/?o=3",
        "Pages, by click rate": "page/?o=5",
        "Pages, blocked": "page/?blocked=yes",
        "Pages, an address pasted": f"page/?q={Page.objects.get(pk=trail[0]).path}",
        "Pages, by title": "page/?o=1",
        "One page": f"page/{trail[0]}/change/",
        "Pushes": "push/",
        "One push": f"push/{push.pk}/change/",
        "Pins": "pin/",
        "New pin": "pin/add/",
        "Blocks": "block/",
        "Related pages": "related/",
        "Preview": f"preview/?trail={steps}&q=nothing",
        "Site map": f"sitemap/?trail={steps}",
        "Jobs": "job/",
        "Faults": "fault/",
        "Offline tests": "evaluation/",
        "One offline test": f"evaluation/{Evaluation.objects.latest('pk').pk}/change/",
        "Experiments": "experiment/",
        "One experiment": f"experiment/{experiment}/change/",
        "Stopping an experiment": f"experiment/{experiment}/confirm/",
    }


def _experiment() -> int:
    """Makes the last month's views those of an experiment, with a box on each."""
    from django.db.models import F, Value
    from django.db.models.functions import Concat

    from recommender_app.jobs.runner.kinds import run
    from recommender_app.models import Day, Experiment, View

    if not Experiment.objects.exists():
        started = timezone.now() - timedelta(EXPERIMENT_DAYS)
        arms = Experiment.objects.create(name="Benchmark", arms=["blend", "popular"]).arm_numbers
        Experiment.objects.update(started=started)
        tips = Concat(
            F("page"), Value(","), F("page") / 2 + 1, Value(",1"), output_field=View._meta.get_field("shown")
        )
        View.objects.filter(time__gte=started.timestamp() * 1000).update(
            arm=arms[0] + F("session") % 2, shown=tips
        )
        Day.objects.update(counted=0)
    run("count")
    return Experiment.objects.get().pk
