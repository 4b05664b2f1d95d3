"""An experiment's verdicts, on the screen and in the export."""

import csv
import re
from io import StringIO

import pytest

from recommender_app.models import Experiment, State
from tests.admin.conftest import HOSTILE
from tests.admin.test_experiments import EXPERIMENTS, begin, store_sessions


@pytest.fixture
def ran(admin_client, new):
    """Runs an experiment whose arms each have (sessions with a click, sessions that go on)."""

    def ran(sessions=500, name="Trial", **arms):
        begin(admin_client, *arms, name=name)
        experiment = Experiment.objects.get()
        for arm, (clicks, going_on) in zip(experiment.arm_numbers, arms.values(), strict=True):
            store_sessions(arm, sessions - going_on, (0, "/a/", [], False))
            store_sessions(arm, going_on - clicks, (0, "/a/", [], False), (5, "/c/", [], False))
            store_sessions(arm, clicks, (0, "/a/", ["/b/"], False), (5, "/b/", [], True))
        return f"{EXPERIMENTS}{experiment.pk}/"

    return ran


def offered(report):
    return re.findall(r'name="strategy" value="(\w+)"', report)


def exported(client, address, delimiter):
    text = client.get(f"{address}export/").content.decode("utf-8-sig")
    return [line for line in csv.reader(StringIO(text), delimiter=delimiter) if any(line)]


def test_clear_winner_on_clicks_does_not_wait_for_the_other_question(admin_client, ran):
    one = ran(popular=(290, 350), blend=(45, 345), none=(0, 340))
    report = admin_client.get(f"{one}change/").text
    assert "“Most read” wins." in report and "“Most read” clearly gets the most clicks" in report
    assert "“Most read”: Too early to tell" in report and "58.0%" in report and "9.0%" in report
    assert offered(report) == ["popular"]
    report = admin_client.post(f"{one}stop/", {"strategy": "popular"}, follow=True).text
    assert (State.read().strategy, offered(report)) == ("popular", [])


@pytest.mark.parametrize(
    ("arms", "sentence", "winner"),
    [
        ({"blend": (100, 400), "none": (0, 200)}, "Yes: with “Smart mix”", ["blend"]),
        ({"blend": (100, 200), "none": (0, 400)}, "read on more often without a box", ["none"]),
        ({"blend": (190, 200), "popular": (20, 400), "none": (0, 400)}, "Do not adopt it", []),
        ({"blend": (100, 400), "popular": (100, 400), "none": (0, 200)}, "Yes: with “Most read”", []),
    ],
)
def test_answer_against_no_box(admin_client, ran, arms, sentence, winner):
    report = admin_client.get(f"{ran(**arms)}change/").text
    assert sentence in report and "no box wins" not in report.lower().replace("”", "")
    assert offered(report) == winner


def test_tie_names_what_did_differ(admin_client, ran):
    one = ran(3000, blend=(2400, 2400), popular=(2400, 2400), similar=(300, 2400))
    report = admin_client.get(f"{one}change/").text
    assert "“Smart mix” and “Most read” get about as many clicks" in report
    assert "“Similar text” is clearly behind" in report and not offered(report)


def test_no_box_can_be_adopted_also_after_stopping(admin_client, ran):
    one = ran(blend=(100, 200), none=(0, 400))
    assert offered(admin_client.post(f"{one}stop/", follow=True).text) == ["none"]
    assert "no visitor gets a box" in admin_client.get(f"{one}confirm/", {"strategy": "none"}).text
    report = admin_client.post(f"{one}stop/", {"strategy": "none", "was_stopped": ""}, follow=True).text
    assert (State.read().audience, State.read().strategy) == ("nobody", "")
    assert "already been stopped" not in report


@pytest.mark.parametrize(
    ("language", "delimiter", "verdict", "share"),
    [("en", ",", "“Smart mix” wins", "20.49%"), ("nl", ";", "“Slimme mix” wint", "20,49%")],
)
def test_export_suits_the_languages_spreadsheet(
    admin_client, ran, settings, language, delimiter, verdict, share
):
    one = ran(283, blend=(58, 250), none=(0, 100))
    admin_client.post(f"{one}stop/")
    settings.LANGUAGE_CODE = language
    lines = exported(admin_client, one, delimiter)
    assert all(re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d", line[1]) for line in lines[1:4])
    assert lines[4][1].startswith(verdict)
    assert lines[7][1] == share
    assert [line[1:3] for line in lines[-11:-9]] == [["283", "283"], ["58", "0"]]


@pytest.mark.parametrize("name", [HOSTILE, "a;=1+1", "a,=1+1", "@x", "007", "1-2"])
def test_export_keeps_text_as_text(admin_client, ran, name):
    cell = exported(admin_client, ran(0, name, blend=(0, 0), none=(0, 0)), ",")[0][1]
    assert cell.replace("'", "") == f"“{name}”"
    assert not any(part.startswith(("=", "@")) for part in re.split("[,;]", cell))
