"""Fits the ranker."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recommender_app.engine.arrays import Floats, starts_of
from recommender_app.engine.strategies.blend.ranker import Ranker

HIDDEN = 15  # with the linear unit, a whole number of vector registers
BATCH = 128
EPOCHS = 4
FEWEST_STEPS = 300
LEARNING_RATE = 0.01
WEIGHT_DECAY = 20.0
EXAMPLES_FOR_HALF_TRUST = 200
LEAST_SPREAD = 1 / 16  # so that a column that hardly varies is not blown up


class Example(NamedTuple):
    evidence: Floats  # a row for each candidate
    wanted: Floats  # how much a hit on each is worth


class Network(NamedTuple):
    """The ranker while it learns: it reads standardised evidence, and adds to the built-in weights."""

    first: Floats
    bias: Floats
    second: Floats
    floor: Floats
    mean: Floats
    spread: Floats
    built_in: Floats

    @classmethod
    def untrained(cls, examples: Sequence[Example], built_in: Floats, dice: np.random.Generator) -> "Network":
        sample = np.concatenate([example.evidence for example in examples[:: len(examples) // 2000 + 1]])
        mean = sample.mean(0, dtype=np.float64).astype(np.float32)
        spread = sample.std(0, dtype=np.float64).astype(np.float32) + LEAST_SPREAD
        # As in `Ranker`, the last unit is linear.
        first = np.asarray(dice.normal(0, len(mean) ** -0.5, (len(mean), HIDDEN + 1)), np.float32)
        first[:, -1] = 0
        second = np.append(dice.normal(0, 0.05, HIDDEN), 1).astype(np.float32)
        floor = np.append(np.zeros(HIDDEN), -np.inf).astype(np.float32)
        return cls(first, np.zeros(HIDDEN + 1, np.float32), second, floor, mean, spread, built_in)

    @property
    def weights(self) -> list[Floats]:
        return [self.first, self.bias, self.second]

    def loss_and_gradients(self, batch: Sequence[Example]) -> tuple[float, list[Floats]]:
        """A gradient for each of the `weights`."""
        evidence = np.concatenate([example.evidence for example in batch], dtype=np.float32)
        # Standardising the weights instead of the evidence saves two passes over the batch.
        scaled = self.first / self.spread[:, None]
        hidden = evidence @ scaled
        hidden += self.bias - self.mean @ scaled
        np.maximum(hidden, self.floor, out=hidden)
        loss, error = _loss_and_error(hidden @ self.second + evidence @ self.built_in, batch)
        back = (hidden > self.floor) * error[:, None]
        total = np.ones(len(back), np.float32) @ back
        to_first = (evidence.T @ back - np.outer(self.mean, total)) / self.spread[:, None]
        return loss, [to_first * self.second, total * self.second, error @ hidden]

    def as_ranker(self, trust: float) -> Ranker:
        """Its interest is the built-in one, and this share of what was learned."""
        scaled, second = self.first / self.spread[:, None], self.second * trust
        floor = self.floor - (self.bias - self.mean @ scaled)
        scaled[:, -1], second[-1] = scaled[:, -1] * second[-1] + self.built_in, 1
        return Ranker(scaled, floor, second)


def train(examples: Sequence[Example], built_in: Floats) -> Ranker:
    """Adam on a softmax over each example's candidates. The same examples give the same network."""
    if not examples:
        return Ranker(built_in[:, None], np.full(1, -np.inf, np.float32), np.ones(1, np.float32))
    dice = np.random.default_rng(0)
    network = Network.untrained(examples, built_in, dice)
    steps = max(EPOCHS * len(examples) // BATCH, FEWEST_STEPS)
    order = np.concatenate(
        [dice.permutation(len(examples)) for _ in range(steps * BATCH // len(examples) + 1)]
    )
    adam = Adam(network.weights, WEIGHT_DECAY / len(examples))
    for step in range(steps):
        batch = [examples[number] for number in order[step * BATCH : (step + 1) * BATCH].tolist()]
        _, gradients = network.loss_and_gradients(batch)
        adam.step(gradients, LEARNING_RATE * min(1, 2 * (1 - step / steps)))
    return network.as_ranker(len(examples) / (len(examples) + EXAMPLES_FOR_HALF_TRUST))


def _loss_and_error(scores: Floats, batch: Sequence[Example]) -> tuple[float, Floats]:
    """The mean loss, and its gradient by each score."""
    lengths = [len(example.wanted) for example in batch]
    starts = starts_of(lengths)[:-1]

    def shares(values: Floats) -> Floats:
        return np.asarray(values / np.repeat(np.add.reduceat(values, starts), lengths))

    chances = shares(np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), lengths)))
    # One hit is enough, so the wanted pages that are within reach count for more.
    wanted = np.concatenate([example.wanted for example in batch]) * (np.sqrt(chances) + 1e-12)
    loss = -2 * np.log(np.add.reduceat(wanted, starts)).mean()
    return float(loss), (chances - shares(wanted)) / len(batch)


class Adam:
    """Kingma and Ba's optimiser. It changes the weights in place."""

    def __init__(self, weights: list[Floats], decay: float) -> None:
        self.weights, self.decay, self.steps = weights, decay, 0
        self.means = [np.zeros_like(weight) for weight in weights]
        self.squares = [np.zeros_like(weight) for weight in weights]

    def step(self, gradients: list[Floats], rate: float) -> None:
        self.steps += 1
        for weight, gradient, mean, square in zip(
            self.weights, gradients, self.means, self.squares, strict=True
        ):
            gradient = gradient + self.decay * weight
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            weight -= rate * mean / (1 - 0.9**self.steps) / (np.sqrt(square / (1 - 0.99**self.steps)) + 1e-7)
