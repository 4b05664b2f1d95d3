"""Offline tests and the site map, as an editor reads them."""

import re

import pytest

from recommender_app import withdraw
from recommender_app.models import Evaluation, Related, State
from tests.admin.conftest import ADMIN, id_of
from tests.helpers import run

TESTS = f"{ADMIN}evaluation/"
PAGES = [f"/{number}/" for number in range(20)]
WALKS = [PAGES[start : start + 5] for start in (0, 5, 10, 15)]


@pytest.fixture
def walked(learn):
    linked = [{"url": url, "links": [PAGES[(place + 1) % 20]]} for place, url in enumerate(PAGES)]
    learn(linked, WALKS * 60)


def result_of(client, *strategies):
    table = run("recommender_evaluate", "--strategy", *strategies)
    return table, client.get(f"{TESTS}{Evaluation.objects.latest('pk').pk}/change/").text


@pytest.mark.parametrize(("is_related", "badge"), [(False, "never showed a box"), (True, "no useful tips")])
def test_strategy_without_hits_is_never_the_best(admin_client, walked, is_related, badge):
    if is_related:
        Related.objects.create(page_id=id_of("/0/"), target_id=id_of("/19/"))
    table, page = result_of(admin_client, "manual")
    assert "* manual" not in table
    assert "No strategy in this test offered" in page and badge in page
    assert "kijk-badge done" not in page and "Make this the default" not in page
    assert "none had useful tips" in admin_client.get(TESTS).text


@pytest.mark.parametrize(
    ("default", "advice"),
    [("blend", "It is your default"), ("manual", "did worse"), ("similar", "was not in this test")],
)
def test_result_says_what_to_do(admin_client, walked, default, advice):
    State.objects.update(strategy=default)
    _, page = result_of(admin_client, "manual", "blend")
    assert "“Smart mix” did best." in page and advice in page
    assert ("?arm=blend" in page) == ("Make this the default" in page) == (default != "blend")
    assert advice in admin_client.get(TESTS).text


def test_too_little_data_is_explained_in_dutch(admin_client, new, settings):
    settings.LANGUAGE_CODE = "nl"
    _, page = result_of(admin_client, "blend")
    assert "te weinig bezoeken" in page and "Too little" not in page


def test_whoever_may_start_a_test_sees_its_result(staff_who_may, new):
    starter = staff_who_may("add_job")
    assert "See the result" in starter.post(f"{TESTS}start/", follow=True).text
    assert starter.get(f"{TESTS}{Evaluation.objects.get().pk}/change/").status_code == 200


def test_missing_links_lead_to_both_pages_while_those_are_public(admin_client, walked):
    result_of(admin_client, "popular")
    screens = [f"{ADMIN}sitemap/", f"{TESTS}{Evaluation.objects.get().pk}/change/"]
    both = ["/0/", f"{ADMIN}page/{id_of('/0/')}/change/", "/4/", f"{ADMIN}page/{id_of('/4/')}/change/"]

    def rows(screen):
        card = admin_client.get(screen).text.partition('id="kijk-missing-links"')[2]
        return [re.findall('href="(.*?)"', row) for row in re.findall("<tr>.*?</tr>", card, re.DOTALL)]

    assert all(both in rows(screen) for screen in screens)
    withdraw("/4/")
    assert not any("/4/" in row for screen in screens for row in rows(screen))


def test_typical_path_counts_only_those_who_took_it(admin_client, learn):
    sessions = [[*PAGES[:3], PAGES[3 + turn % 9], PAGES[12 + turn % 8]] for turn in range(27)]
    learn(PAGES, sessions)
    clusters = admin_client.post(f"{ADMIN}sitemap/train/", follow=True).context["clusters"]
    assert sum(cluster["nearest"] for cluster in clusters) == 27
    for cluster in clusters:
        path = [step.title.removeprefix("Title ") for step in cluster["path"]]
        walkers = [sum(one[:end] == path[:end] for one in sessions) for end in range(1, 6)]
        assert [step.sessions for step in cluster["path"]] == walkers
        assert walkers[0] == 27 and walkers[-1] <= 1
