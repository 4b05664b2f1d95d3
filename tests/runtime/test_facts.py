"""The keeper reads the database, and the other workers read its file."""

import time

import pytest

from recommender_app import forget, withdraw
from recommender_app.catalogue.addresses import parse
from recommender_app.models import Block, Experiment, Page, Pin, Push, Related, publish_change
from recommender_app.runtime.facts import confirm, read_facts
from recommender_app.runtime.live import Live
from recommender_app.runtime.repair import copy_live_model
from recommender_app.runtime.worker import worker
from recommender_app.store.folder import private_folder
from tests.helpers import RANKED_SESSIONS, Visitor, live_views, run, write_pages
from tests.host.urls import PAGES


@pytest.fixture
def facts(learn):
    learn(PAGES, RANKED_SESSIONS)
    copy_live_model()
    return read_facts(None)


def follower_of(facts, age=0):
    confirm(facts.write(), time.time() - age)
    live = Live()
    live.read_file()
    return live


def test_follower_gets_every_rule_without_a_query(facts, django_assert_num_queries):
    page = {one.path: one for one in Page.objects.all()}
    withdraw("/a/")
    forget(["/b/"])
    Block.objects.create(pattern="/c*")
    Push.objects.create(page=page["/d/"], strength=2)
    Pin.objects.create(page=page["/e/"], pattern="/h/")
    Related.objects.create(page=page["/f/"], target=page["/g/"])
    with publish_change() as state:
        state.experiment = Experiment.objects.create(name="Test", arms=["popular", "none"])
    facts = read_facts(facts)
    with django_assert_num_queries(0):
        snapshot = follower_of(facts).trusted()
    rules, paths = snapshot.rules, snapshot.loaded.model.pages.paths
    at = list(paths).index
    blocked = {paths[index] for index in rules.blocked.nonzero()[0]}
    assert blocked == {"/a/", "/b/", "/c/", "/cached/", "/caf%C3%A9/"}
    assert (rules.pushes, rules.related) == ({at("/d/"): 2}, {at("/f/"): [at("/g/")]})
    assert [(pin, where.nonzero()[0].tolist()) for pin, where in rules.pins] == [(at("/e/"), [at("/h/")])]
    assert snapshot.page_id(parse("/b/")) is None
    assert {snapshot.treatment(session)[1] for session in range(50)} == {"popular", "none"}


def test_unchanged_facts_take_one_query(facts, django_assert_num_queries):
    with django_assert_num_queries(1):
        assert read_facts(facts) is facts


def test_changes_add_up_and_the_newest_wins(facts, tmp_path):
    forget(["/a/", "/b/"])
    facts = read_facts(facts)
    run("recommender_import", "--pages", write_pages(tmp_path / "more.jsonl", ["/a/", "/new/"]))
    snapshot = follower_of(read_facts(facts)).trusted()
    assert [bool(snapshot.page_id(parse(url))) for url in ("/a/", "/b/", "/c/", "/new/")] == [1, 0, 1, 1]


@pytest.mark.parametrize("age", [6, -6])
def test_old_file_knows_pages_but_makes_no_box(facts, age):
    live = follower_of(facts, age)
    assert live.trusted() is None
    assert live.latest().page_id(parse("/a/"))


def test_only_the_newest_file_is_kept(facts):
    follower_of(facts)
    follower_of(facts)
    assert len(list(private_folder().glob("facts-*"))) == 1


def test_older_model_serves_until_the_live_one_is_copied(facts, learn):
    learn([*PAGES, "/new/"])
    waiting = read_facts(facts)
    assert (waiting.model, waiting.lacks_live_model) == (facts.model, True)
    copy_live_model()
    assert not read_facts(waiting).lacks_live_model


def test_worker_that_knows_nothing_records_public_pages_only(delivery, sync):
    worker().live = Live()
    visitor = Visitor()
    for url in ("/a/", "/bestelling/7f3a/", "/b/"):
        assert visitor.open(url) == []
    sync()
    assert sorted(view.page.path for view in live_views()) == ["/a/", "/b/"]
    assert len({view.session for view in live_views()}) == 1
