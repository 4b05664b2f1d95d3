"""One client reports views in bulk, through the script's endpoint and through the API."""

import random
from itertools import count

import pytest
from django.test import Client

from recommender_app import recommend
from recommender_app.engine.evaluation.experiments import Outcome
from recommender_app.jobs.rollup import catch_up_latest
from recommender_app.models import Experiment, Page, View
from recommender_app.reports.experiments import Report
from recommender_app.runtime.worker import worker
from recommender_app.testing import recommender_enabled
from tests.admin.conftest import ADMIN
from tests.admin.test_experiments import begin
from tests.helpers import BROWSER, ENDPOINT, report_for, run

PAGES = [f"/{number}/" for number in range(200)]
TARGET = PAGES[-1]
API = "/recommender/api/v1/"


class Session:
    """Reports views as a browser's script would, from behind the site's proxy."""

    def __init__(self, door, forwarded):
        self.door, self.forwarded, self.trail = door, forwarded, ""

    def post(self, path, body):
        headers = {"User-Agent": BROWSER, "Origin": "http://testserver", "X-Forwarded-For": self.forwarded()}
        self.door.client.cookies.clear()
        self.door.client.cookies["kijkook"] = self.trail
        return self.door.client.post(path, body, "application/json", headers=headers)

    def view(self, url, keeps_trail=True):
        key = str(next(self.door.keys))
        if self.door.name == "api":
            self.answer = self.post(f"{API}views/", {"url": url, "trail": self.trail, "id": key}).json()
            trail = self.answer["trail"]
        else:
            self.message = report_for(self.door.page, url, id=key)
            response = self.post(ENDPOINT, self.message)
            self.answer, trail = response.json(), response.cookies["kijkook"].value
        self.trail = trail if keeps_trail else self.trail
        return self

    def click_everything(self):
        clicked = PAGES[:10]
        if self.door.name == "api":
            self.post(f"{API}impressions/", {"view": self.answer["view"], "clicked": clicked})
        else:
            known = {name: self.answer[name] for name in ("session", "shown") if name in self.answer}
            self.post(ENDPOINT, self.message | known | {"kept": True, "clicked": clicked})


class Door:
    def __init__(self, name, sync):
        self.name, self.sync, self.client, self.keys = name, sync, Client(), count(1)
        self.page, self.dice = self.client.get("/h/").text, random.Random(0)

    def person(self):
        address = f"11.0.{self.dice.randrange(256)}.{self.dice.randrange(256)}"
        return Session(self, lambda: address)

    def program(self):
        """It writes an address of its own into the header, and moves about in its IPv6 network."""
        bits = self.dice.getrandbits
        return Session(self, lambda: f"12.0.{bits(8)}.{bits(8)}, 2a00:1:2:3::{bits(16):x}")

    def usual_traffic(self, sessions=30):
        for page in self.dice.choices(PAGES, k=sessions):
            self.person().view(page)


@pytest.fixture(params=["script", "api"])
def door(request, learn, configure):
    configure(API_RATE=None)
    dice, topics = random.Random(0), [PAGES[start : start + 10] for start in range(0, 200, 10)]
    learn([*PAGES, "/h/"], [*(dice.sample(dice.choice(topics), 3) for _ in range(600)), *[PAGES[:10]] * 30])
    with recommender_enabled() as sync:
        yield Door(request.param, sync)


def live():
    return View.objects.filter(imported=False)


def boxes_with_target(door):
    door.sync()
    run("recommender_rebuild", "--force")
    door.sync()
    return sum(TARGET in [tip.url for tip in recommend([page])] for page in PAGES)


def test_each_page_and_then_the_target_hardly_moves_the_boxes(door, admin_client):
    door.usual_traffic()
    before = boxes_with_target(door)
    long_session = door.program()
    for page in PAGES[:100]:
        long_session.view(page).view(TARGET)
    for page in (PAGES * 10)[100:]:
        door.program().view(page).view(TARGET)
    assert boxes_with_target(door) <= before + 10
    set_aside = live().filter(set_aside=True).count()
    assert live().count() == 4030 and 3950 < set_aside < 4000
    assert f"Views set aside: {set_aside:,}." in admin_client.get(f"{ADMIN}overview/").text


def test_forged_clicks_make_no_winner_of_an_even_experiment(door, admin_client):
    begin(admin_client, "popular", "popular")
    door.sync()
    for number in range(400):
        session = door.person().view("/h/")
        if number % 20 == 0:
            session.click_everything()
    favoured, forged = Experiment.objects.get().arm_numbers[0], 0
    while forged < 150:
        session = door.program().view(door.dice.choice(PAGES))
        if worker().live.latest().treatment(int(_session_of(session)))[0] == favoured:
            session.click_everything()
            forged += 1
    door.sync()
    catch_up_latest()
    report = Report.of(Experiment.objects.get())
    assert live().exclude(clicks=0).count() == 170
    assert report.verdicts.clicks.outcome == Outcome.OPEN
    assert 20 <= sum(arm.total for arm in report.samples("clicking")) <= 30
    assert 400 <= sum(arm.size for arm in report.samples("clicking")) <= 410


def _session_of(session):
    return session.trail.split("|")[0]


def test_one_session_stores_only_so_many_views_even_with_a_replayed_trail(door, admin_client):
    session = door.program().view("/h/")
    for number in range(4999):
        # The API takes a replayed trail at the same page for the same view.
        session.view(PAGES[number % 200], keeps_trail=door.name == "api" or number < 100)
    door.sync()
    assert live().count() == 500
    assert "Views not stored: 4,500." in admin_client.get(f"{ADMIN}overview/").text


def test_later_messages_about_views_that_never_were_use_up_the_allowance_too(door):
    door.usual_traffic()
    for number in range(1, 101):
        door.program().post(ENDPOINT, report_for(door.page, TARGET, kept=True, session=str(number)))
    door.sync()
    assert 90 <= live().filter(set_aside=True).count() < 100


def test_proxy_that_hides_all_addresses_loses_nothing(door, admin_client):
    for page in PAGES:
        Session(door, str).view("/h/").view(page)
    door.sync()
    assert live().filter(set_aside=False).count() == 400
    assert "set aside" not in admin_client.get(f"{ADMIN}overview/").text


def test_school_keeps_its_views_in_the_figures_and_costs_the_others_nothing(door, admin_client):
    for page in PAGES:
        Session(door, lambda: "13.0.0.1").view(page).view(TARGET)
    door.sync()
    door.usual_traffic()
    for page in PAGES:
        Session(door, lambda: "13.0.0.1").view(page).view(TARGET)
    for _ in range(20):
        door.person().view("/h/")
    door.sync()
    assert admin_client.get(f"{ADMIN}overview/").context["overview"].totals["views"] == live().count() == 850
    assert live().filter(set_aside=True).count() == 400
    assert not live().filter(set_aside=True, page=Page.objects.get(path="/h/")).exists()
