import random
from collections import Counter

import numpy as np
import pytest

from recommender_app.engine.storage import pack
from recommender_app.engine.strategies import Trail, choose
from recommender_app.engine.strategies.base import Pick, Why
from recommender_app.engine.strategies.blend import Blend
from recommender_app.tracking.impressions import Shown
from tests.engine.models import (
    exposure_of,
    model_of,
    random_sessions,
    rules_of,
    sessions_of,
    times_shown,
    view_of,
)

SIZE = 40
TEXTS = [f"topic{page // 5} page{page}" for page in range(SIZE)]


def picks(model, trail, count=3, **rules):
    return choose(Blend(), model, Trail(trail), rules_of(model, **rules), count)


def tips(model, trail, count=3, **rules):
    return [pick.page for pick in picks(model, trail, count, **rules)]


def amid_noise(planted, noise=300):
    dice = random.Random(0)
    sessions = planted + random_sessions(dice, SIZE, noise)
    dice.shuffle(sessions)
    return sessions


def test_same_data_gives_the_same_model():
    one, other = (b"".join(pack(model_of(SIZE, amid_noise([])))) for _ in range(2))
    assert one == other


def test_without_traffic_text_and_links_decide():
    box = picks(model_of(SIZE, texts=TEXTS), [0])
    assert {pick.page for pick in box} < {1, 2, 3, 4}
    assert {pick.why for pick in box} == {Why.SIMILAR}
    by_links = model_of(SIZE, texts=[""] * SIZE, links={0: [10, 11], 10: [30], 11: [30]})
    assert picks(by_links, [0], 1) == [Pick(30, Why.LINKED_NEARBY)]


def test_usage_takes_over_from_text_as_views_come_in():
    def share_by_usage(count):
        pages = random.Random(0).choices(range(SIZE), k=count)
        model = model_of(SIZE, [[page, (page + 17) % SIZE] for page in pages], texts=TEXTS)
        return np.mean([tips(model, [page], 1) == [(page + 17) % SIZE] for page in range(SIZE)])

    assert share_by_usage(0) == 0 < share_by_usage(120) < share_by_usage(600) == 1


def test_where_the_visitor_came_from_matters():
    model = model_of(SIZE, amid_noise([[1, 5, 20], [2, 5, 30]] * 60))
    assert (tips(model, [1, 5], 1), tips(model, [2, 5], 1)) == ([20], [30])


def test_side_step_to_an_unread_page_keeps_the_visitors_topic():
    dice = random.Random(0)
    topics = [range(start, start + 10) for start in range(0, 300, 10)]
    model = model_of(301, [dice.sample(dice.choice(topics), 4) for _ in range(1500)], texts=[""] * 301)
    assert np.mean([tip in topic for topic in topics for tip in tips(model, [*topic[:2], 300])]) > 0.9


def test_five_readers_outweigh_similar_text_on_a_site_too_young_to_train():
    model = model_of(SIZE, [[page, page + 17] for page in range(10)] * 5, texts=TEXTS)
    assert all(tips(model, [page], 1) == [page + 17] for page in range(10))


def test_reason_names_the_page_that_leads_there():
    model = model_of(SIZE, amid_noise([[1, 20]] * 60))
    assert picks(model, [1], 1) == [Pick(20, Why.READ_AFTER, 1)]


def test_recent_traffic_counts_for_more():
    def first_tip(old, new):
        return tips(model_of(SIZE, sessions_of([[0, old]] * 70 + [[0, new]] * 50, days=300)), [0], 1)

    assert (first_tip(old=10, new=22), first_tip(old=22, new=10)) == ([22], [10])


def test_page_that_only_our_box_leads_to_cannot_confirm_itself():
    sessions = amid_noise([[0, 10]] * 200 + [[0, 22]] * 30)
    assert tips(model_of(SIZE, sessions), [0], 1) == [10]
    assert tips(model_of(SIZE, sessions_of(sessions, clicked=[10])), [0], 1) == [22]


def test_box_spreads_over_different_readers():
    model = model_of(SIZE, [[0, 10, 11], [0, 11, 10]] * 15 + [[0, 22]] * 20)
    assert 22 in tips(model, [0], 2)


def test_stronger_push_fills_more_boxes():
    model = model_of(SIZE + 1, amid_noise([[page, (page + 7) % SIZE] for page in range(SIZE)] * 10))
    trails = random_sessions(random.Random(1), SIZE, 200)
    shown = [
        sum(SIZE in tips(model, trail, pushes={SIZE: push}) for trail in trails) for push in (0.1, 1, 10)
    ]
    assert shown[0] < shown[1] <= shown[2] == len(trails)
    assert Pick(SIZE, Why.PUSHED) in picks(model, [0], pushes={SIZE: 10})


def test_more_pushes_than_the_limit_still_give_a_box():
    model = model_of(5000, texts=[""] * 5000)
    assert tips(model, [1, 2], 1, pushes=dict.fromkeys(range(5000), 1) | {4999: 50}) == [4999]


@pytest.mark.parametrize("count", [1, 3, 4, 10])
def test_looked_up_landing_box_equals_the_computed_one(count):
    model = model_of(SIZE, amid_noise([]), links={0: [1, 2]})
    rules = rules_of(model)
    for page in range(SIZE):
        computed = Blend().arrays(model).ranking.best(model.pages, [page], rules, count)
        assert tips(model, [page], count) == [tip for tip, _ in computed]


@pytest.mark.parametrize(
    ("times", "clicks", "hosts", "turns"),
    [(20, 0, 20, 1), (200, 30, 20, 4), (200, 15, 5, 1), (200, 3, 0, 0), (2000, 150, 0, 0)],
    ids=["not judged yet", "ahead", "a little behind", "far behind", "a little behind for long"],
)
def test_click_rate_decides_where_a_new_page_is_shown(times, clicks, hosts, turns):
    sessions = amid_noise([[0, SIZE]] * clicks + [[1, SIZE + 1]] * (400 - clicks))
    shown = np.array([0] * SIZE + [times, 4000 - times])  # one tip in ten is clicked
    sessions, texts = sessions_of(sessions, clicked=[SIZE, SIZE + 1]), [""] * (SIZE + 2)
    model = model_of(SIZE + 2, sessions, texts=texts, newcomers=[SIZE], tips=times_shown(shown))
    assert [turn for turn in Blend().arrays(model).new_pages.turns.tolist() if turn] == [turns] * hosts


def hosts_of(model, page):
    new = Blend().arrays(model).new_pages
    return set(np.flatnonzero((new.pages == page) & (new.turns > 0)).tolist())


def test_new_page_is_not_tried_on_unrelated_pages():
    model = model_of(SIZE + 1, amid_noise([]), texts=[*TEXTS, "topic0 fresh"], newcomers=[SIZE])
    assert hosts_of(model, SIZE) == {0, 1, 2, 3, 4}


def test_new_section_is_tried_on_pages_that_have_readers():
    new = range(SIZE, SIZE + 25)
    model = model_of(new.stop, amid_noise([]), texts=[*TEXTS, *["fresh"] * len(new)], newcomers=new)
    hosts = set().union(*(hosts_of(model, page) for page in new))
    assert hosts
    assert hosts <= set(range(SIZE))


class Simulation:
    """Readers move among five pages on one topic, and follow a tip in proportion to its appeal."""

    GOOD, POOR = SIZE, SIZE + 1  # new, on the first topic, and linked from nowhere

    def __init__(self, seed):
        self.dice, self.sessions, self.clicked = random.Random(seed), [], []
        self.views = []

    def rebuild_and_visit(self, with_new_pages):
        new = [self.GOOD, self.POOR] if with_new_pages else []
        texts = [*TEXTS, "topic0 fresh", "topic0 stale"]
        sessions = sessions_of(self.sessions, self.clicked)
        model = model_of(
            SIZE + 2, sessions, texts=texts, newcomers=new, tips=exposure_of(SIZE + 2, self.views)
        )
        rules = rules_of(model, blocked=[] if new else [self.GOOD, self.POOR])
        return [box for _ in range(120) for box in self.session(model, rules)]

    def session(self, model, rules):
        topic = self.dice.choices(range(8), [8, 6, 4, 3, 2, 2, 1, 1])[0]
        trail, by_tip = [], None
        for page in self.dice.sample(range(topic * 5, topic * 5 + 5), 3):
            if by_tip is None and page in trail:
                break
            trail.append(page if by_tip is None else by_tip)
            self.clicked.append(by_tip is not None)
            times = [self.dice.randrange(10**6)] * len(trail)
            box = [pick.page for pick in choose(Blend(), model, Trail(trail, times), rules, 3)]
            shown = Shown("", box)
            self.views.append(
                view_of(len(self.sessions), len(trail), trail[-1], shown, clicked=self.clicked[-1])
            )
            yield topic, box
            by_tip = next((tip for tip in box if self.dice.random() < self.appeal(tip, topic)), None)
        self.sessions.append(trail)

    def appeal(self, tip, topic):
        if tip >= SIZE:
            return 0.5 if tip == self.GOOD and topic == 0 else 0
        return 0.12 if tip // 5 == topic else 0.01


def share_of_top_three(shown):
    return sum(count for _, count in shown.most_common(3)) / shown.total()


@pytest.mark.parametrize("seed", range(3))
def test_good_new_page_is_found_and_tips_do_not_collapse_in_twenty_rebuilds(seed):
    simulation = Simulation(seed)
    rounds = [simulation.rebuild_and_visit(with_new_pages=number >= 5) for number in range(20)]
    on_topic = [box for boxes in rounds[-3:] for topic, box in boxes if topic == 0]
    assert np.mean([Simulation.GOOD in box for box in on_topic]) > 0.4
    assert np.mean([Simulation.POOR in box for box in on_topic]) < 0.1
    early, late = (
        Counter(tip for boxes in three for _, box in boxes for tip in box if tip < SIZE)
        for three in (rounds[1:4], rounds[-3:])
    )
    assert len(late) >= 0.9 * len(early)
    assert share_of_top_three(late) <= 1.25 * share_of_top_three(early)
