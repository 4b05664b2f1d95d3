import time
from collections import Counter

import pytest

from recommender_app.jobs.rollup import catch_up_latest
from recommender_app.models import Experiment, State, View, ViewRow
from recommender_app.reports.experiments import Report
from tests.admin.conftest import ADMIN, id_of
from tests.helpers import Visitor, live_views, run, tips_in

EXPERIMENTS = f"{ADMIN}experiment/"


def begin(client, *arms, name="Trial"):
    form = {f"arm_{letter}": arm for letter, arm in zip("ABCD", arms, strict=False)}
    return client.post(f"{EXPERIMENTS}add/", {"name": name, **form}, follow=True)


def store_sessions(arm, count, *steps):
    """Each step is (seconds from the start, path, paths shown, clicked)."""
    now, first = int(time.time() * 1000) - 600_000, View.objects.count()
    steps = [
        (now + at * 1000, id_of(path), clicked, False, arm, ",".join(str(id_of(tip)) for tip in tips))
        for at, path, tips, clicked in steps
    ]
    View.insert(
        [ViewRow(first + session, key, *step) for session in range(count) for key, step in enumerate(steps)]
    )


def test_session_keeps_its_arm_and_the_page_gives_nothing_away(admin_client, sync, delivery):
    begin(admin_client, "popular", "none")
    sync()
    boxes = Counter()
    for _ in range(30):
        visitor = Visitor()
        boxes[tuple(bool(visitor.open(url)) for url in ("/h/", "/cached/", "/g/"))] += 1
    assert set(boxes) == {(True, True, True), (False, False, False)}
    sync()
    with_box, without = Experiment.objects.get().arm_numbers
    assert {(view.arm, bool(view.shown)) for view in live_views()} == {(with_box, True), (without, False)}
    if delivery == "script":
        page = Visitor().get("/h/").text
        assert "recommender-reserved" in page and not tips_in(page)
    admin_client.post(f"{EXPERIMENTS}{Experiment.objects.get().pk}/stop/")
    sync()
    assert all(Visitor().open("/h/") for _ in range(10))


@pytest.mark.parametrize("follows_another", [False, True])
def test_session_that_was_under_way_takes_no_part(admin_client, sync, delivery, follows_another):
    if follows_another:
        begin(admin_client, "popular", "popular")
    sync()
    early = Visitor()
    tip = early.open("/h/")[0]
    for earlier in Experiment.objects.all():
        admin_client.post(f"{EXPERIMENTS}{earlier.pk}/stop/")
    begin(admin_client, "popular", "none")
    sync()
    early.open(tip, referrer="/h/")
    Visitor().open("/h/")
    sync()
    assert sum(view.clicked for view in live_views()) == 1
    catch_up_latest()
    samples = Report.of(Experiment.objects.get(ended=None)).samples("clicking")
    assert (sum(one.size for one in samples), sum(one.total for one in samples)) == (1, 0)


def test_one_experiment_at_a_time_and_two_arms_at_least(admin_client, new):
    assert "two or more groups" in begin(admin_client, "blend").text
    assert "needs its map" in begin(admin_client, "blend", "clusters").text
    assert "no winner yet" in begin(admin_client, "blend", "blend").text
    assert "Stop that first" in begin(admin_client, "blend", "popular").text
    assert State.read().experiment == Experiment.objects.get()


def test_table_4_worked_by_hand(admin_client, new):
    begin(admin_client, "blend", "popular")
    arm = Experiment.objects.get().arm_numbers[0]
    store_sessions(
        arm, 1, (0, "/a/", ["/b/", "/c/"], False), (10, "/b/", ["/a/", "/d/"], True), (40, "/c/", [], False)
    )
    store_sessions(arm, 1, (0, "/a/", ["/new/"], False), (20, "/new/", [], True))
    store_sessions(arm, 2, (0, "/a/", ["/b/"], False), (99, "/e/", [], False))
    catch_up_latest()
    rows = Report.of(Experiment.objects.get()).table_4()
    assert [row.cells[0].value for row in rows] == [4, 2, 2, 2.5, 1 / 2, 30, 15, 3 / 5, 1 / 7, 4, 4]
    assert rows[0].cells[1].value == 0


@pytest.mark.parametrize(
    ("sessions", "clicking", "heading"),
    [
        ((8444, 8278), (20, 115), "“Varied tips” wins"),
        ((500, 500), (10, 14), "more day"),
        ((500, 900), (10, 90), "unbalanced"),
    ],
)
def test_verdict(admin_client, new, sessions, clicking, heading):
    begin(admin_client, "manual", "exploratory")
    experiment = Experiment.objects.get()
    for arm, count, clicks in zip(experiment.arm_numbers, sessions, clicking, strict=True):
        store_sessions(arm, count - clicks, (0, "/a/", ["/b/"], False))
        store_sessions(arm, clicks, (0, "/a/", ["/b/"], False), (5, "/b/", [], True))
    assert heading in admin_client.get(f"{EXPERIMENTS}{experiment.pk}/change/").text


def test_stopping_makes_only_an_arm_the_default_and_takes_the_permission(admin_client, staff_who_may, new):
    begin(admin_client, "blend", "popular")
    stop = f"{EXPERIMENTS}{Experiment.objects.get().pk}/stop/"
    assert staff_who_may("change_experiment").post(stop, {"strategy": "popular"}).status_code == 403
    assert admin_client.post(stop, {"strategy": "os.system"}).status_code == 403
    admin_client.post(stop, {"strategy": "popular"})
    assert (State.read().strategy, State.read().experiment) == ("popular", None)


@pytest.mark.parametrize(
    ("options", "message"),
    [("x=1", "Its settings are: delta_other"), ("epsilon=7", "at most 1"), ("delta_other=NaN", "0 or more")],
)
def test_wrong_options_are_explained(admin_client, new, options, message):
    form = {"name": "Trial", "arm_A": "blend", "arm_B": "exploratory", "options_B": options}
    assert message in admin_client.post(f"{EXPERIMENTS}add/", form).text


def test_wrong_options_are_explained_in_dutch(admin_client, new, settings):
    settings.LANGUAGE_CODE = "nl"
    form = {"name": "Trial", "arm_A": "blend", "options_A": "x=1", "arm_B": "exploratory"}
    page = admin_client.post(f"{EXPERIMENTS}add/", form | {"options_B": "selection=greedy,epsilon=7"}).text
    assert "heeft geen instellingen" in page and "“epsilon=7” kan niet." in page and "must be" not in page


def test_editors_choice_without_related_pages_gets_a_warning(admin_client, new):
    assert "no related pages yet" in begin(admin_client, "blend", "manual").text


def test_whoever_may_start_an_experiment_sees_its_result(staff_who_may, new):
    starter = staff_who_may("add_experiment")
    report = begin(starter, "blend", "popular")
    assert report.status_code == 200 and "Stop the experiment" not in report.text
    one = f"{EXPERIMENTS}{Experiment.objects.get().pk}/"
    assert [starter.get(url).status_code for url in (EXPERIMENTS, f"{one}export/")] == [200, 200]
    assert starter.post(f"{one}stop/").status_code == 403


def test_stopping_asks_first_confirms_and_explains_a_second_time(admin_client, new):
    begin(admin_client, "blend", "popular")
    one = f"{EXPERIMENTS}{Experiment.objects.get().pk}/"
    question = admin_client.get(f"{one}confirm/").text
    assert "It has no winner yet" in question and "“Smart mix” chooses the tips" in question
    assert State.read().experiment
    assert "The experiment has stopped" in admin_client.post(f"{one}stop/", follow=True).text
    ended = Experiment.objects.get().ended
    begin(admin_client, "blend", "similar", name="Next")
    assert "already been stopped" in admin_client.get(f"{one}confirm/", follow=True).text
    assert "already been stopped" in admin_client.post(f"{one}stop/", follow=True).text
    assert (Experiment.objects.get(name="Trial").ended, State.read().experiment.name) == (ended, "Next")


def test_model_without_a_map_cannot_replace_one_that_clusters_serves_from(admin_client, new):
    older = State.read().live_id
    State.objects.update(strategy="clusters")
    run("recommender_rebuild")
    assert (
        "not fitted for the Typical paths strategy"
        in admin_client.post(f"{ADMIN}job/put-live/{older}/", follow=True).text
    )
    assert State.read().live_id != older
