"""Patterns that only the ranker's training can find. Each is also shown to be missed without it."""

import random

import numpy as np
import pytest

from recommender_app.engine.strategies import Trail, choose
from recommender_app.engine.strategies.blend import Blend
from recommender_app.engine.strategies.blend.ranker_training import Example, Network, train
from tests.engine.models import model_of, rules_of

COLUMNS = 5
GROUPS, READ = 900, 800  # of three pages each. Nobody has read the last hundred, so no count can help there


def random_examples(dice, count):
    sizes = dice.integers(2, 9, count)
    worth = [np.append(1.5, dice.random(size - 1) < 0.3).astype(np.float32) for size in sizes]
    return [Example(dice.gamma(2, 1, (len(one), COLUMNS)).astype(np.float32), one) for one in worth]


def random_network(dice, examples):
    """In double precision, with no weight left at zero."""
    network = Network.untrained(examples, dice.normal(0, 0.3, COLUMNS), dice)
    network = Network(*(array.astype(np.float64) for array in network))
    for weights in network.weights:
        weights += dice.normal(0, 0.3, weights.shape)
    return network


@pytest.mark.parametrize("seed", range(3))
def test_gradients_are_the_slope_of_the_loss(seed):
    dice, step = np.random.default_rng(seed), 1e-6
    batch = random_examples(dice, 12)
    network = random_network(dice, batch)
    for weights, gradient in zip(network.weights, network.loss_and_gradients(batch)[1], strict=True):
        slopes = np.zeros_like(weights)
        for place in np.ndindex(weights.shape):
            weights[place] += step
            above = network.loss_and_gradients(batch)[0]
            weights[place] -= 2 * step
            slopes[place] = (above - network.loss_and_gradients(batch)[0]) / (2 * step)
            weights[place] += step
        assert np.abs(slopes).max() > 0.001
        np.testing.assert_allclose(gradient, slopes, atol=1e-6)


def test_ranker_that_serves_has_the_loss_of_the_network_that_learned():
    dice = np.random.default_rng(0)
    examples = random_examples(dice, 12)
    network = random_network(dice, examples)
    for evidence, wanted in examples:
        odds = np.exp(network.as_ranker(trust=1).interest(evidence))
        loss = -2 * np.log(wanted @ np.sqrt(odds / odds.sum()))
        assert network.loss_and_gradients([Example(evidence, wanted)])[0] == pytest.approx(loss)
        assert network.as_ranker(trust=0).interest(evidence) == pytest.approx(evidence @ network.built_in)


def either_but_not_both():
    """No weighted sum of the two columns can tell the wanted candidates."""
    dice, corners = np.random.default_rng(0), np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.float32)
    examples = [
        Example(corners + dice.normal(0, 0.1, (4, 2)), np.eye(4, dtype=np.float32)[1 + number % 2])
        for number in range(1200)
    ]
    ranker = train(examples[:1000], np.array([0.5, 0.5], np.float32))
    return np.mean([set(ranker.interest(one.evidence).argsort()[2:]) == {1, 2} for one in examples[1000:]])


def share_found(session_in):
    """In each group, the second page is most like the first. The third is less so, but links to it."""
    texts = [
        text for n in range(GROUPS) for text in (f"group{n} pair{n}", f"group{n} pair{n}", f"group{n} own{n}")
    ]
    links = {page + 2: [page] for page in range(0, 3 * GROUPS, 3)}
    read, unread = list(range(0, 3 * READ, 3)), list(range(3 * READ, 3 * GROUPS, 3))
    random.Random(0).shuffle(read)
    model = model_of(3 * GROUPS, session_in(read), texts=texts, links=links)
    rules = rules_of(model)
    return np.mean(
        [
            choose(Blend(), model, Trail(trail), rules, 1)[0].page == last
            for *trail, last in session_in(unread)
        ]
    )


def text_on_one_site_and_links_on_another():
    """The sites have the same pages, so no fixed weights suit both."""
    by_text = share_found(lambda firsts: [[page, page + 1] for page in firsts])
    return min(by_text, share_found(lambda firsts: [[page, page + 2] for page in firsts]))


def back_to_the_first_subject_after_a_side_step():
    return share_found(
        lambda firsts: [
            [page, aside, page + 1] for page, aside in zip(firsts[::2], firsts[1::2], strict=True)
        ]
    )


PATTERNS = [
    either_but_not_both,
    text_on_one_site_and_links_on_another,
    back_to_the_first_subject_after_a_side_step,
]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_training_finds_the_pattern(pattern):
    assert pattern() > 0.9


@pytest.mark.parametrize("pattern", PATTERNS)
def test_pattern_is_missed_without_training(pattern, monkeypatch):
    monkeypatch.setattr("recommender_app.engine.strategies.blend.ranker_training.LEARNING_RATE", 0)
    assert pattern() < 0.55
