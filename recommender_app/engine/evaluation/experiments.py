"""The statistics of an experiment: the paper's tests, and verdicts that may be read every day."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from enum import StrEnum
from math import comb, erfc, inf, log, sqrt
from typing import NamedTuple, Self

FALSE_WINNERS = 0.05
EXPECTED_DIFFERENCE = 0.3  # as a share of the rate: the size of effect that the test is quickest to find
NEGLIGIBLE_DIFFERENCE = 0.1
FEWEST_EVENTS = 20  # below this, a count is too far from normal
UNBALANCED_AT = 1e-4  # small, since this too is looked at every day
GROWTHS = [1.05**power for power in range(1, 400)]


class Sample(NamedTuple):
    size: float = 0
    total: float = 0
    squares: float = 0

    @classmethod
    def of_all(cls, samples: Iterable[Sequence[float]]) -> Self:
        return cls(*map(sum, zip(*samples, strict=True)))

    @property
    def mean(self) -> float:
        return self.total / self.size

    @property
    def variance_of_mean(self) -> float:
        return max(self.squares / self.size - self.mean**2, 0) / (self.size - 1)


class Test(NamedTuple):
    statistic: float
    p: float  # two-tailed


def z_test(one: Sample, other: Sample) -> Test | None:
    """For two shares."""
    if not one.size or not other.size or not (variance := _pooled_variance(one, other)):
        return None
    z = (one.mean - other.mean) / sqrt(variance)
    return Test(z, erfc(abs(z) / sqrt(2)))


def t_test(one: Sample, other: Sample) -> Test | None:
    """Welch's, for two means."""
    from scipy.special import stdtr  # the admin imports this module in every web worker

    if min(one.size, other.size) < 2 or not (variance := one.variance_of_mean + other.variance_of_mean):
        return None
    t = (one.mean - other.mean) / sqrt(variance)
    freedom = variance**2 / sum(sample.variance_of_mean**2 / (sample.size - 1) for sample in (one, other))
    return Test(t, float(2 * stdtr(freedom, -abs(t))))


class Outcome(StrEnum):
    WINNER = "winner"
    TIE = "tie"
    OPEN = "open"
    UNBALANCED = "unbalanced"


class Verdict(NamedTuple):
    outcome: Outcome
    leader: int
    runner_up: int
    beaten: Sequence[int] = ()  # the arms that are surely behind the leader
    growth: float | None = None  # if open: about how many times today's sessions a verdict takes


class Verdicts(NamedTuple):
    """An experiment's two questions. Arms without a box have no clicks, so those are compared on going on."""

    clicks: Verdict | None  # among the arms with a box, if there are several
    going_on: dict[int, Verdict]  # for each arm with a box, against no box, if an arm has none


def verdicts(clicking: Sequence[Sample], going_on: Sequence[Sample], has_box: Sequence[bool]) -> Verdicts:
    """No pair of arms is compared twice, so FALSE_WINNERS holds for both questions together."""
    boxed = [arm for arm, has in enumerate(has_box) if has]
    bare = [arm for arm, has in enumerate(has_box) if not has]
    pairs, is_sound = comb(len(has_box), 2), not is_unbalanced([arm.size for arm in clicking])

    def among(arms: dict[int, Sample]) -> Verdict:
        found = _verdict(arms, pairs)
        return found if is_sound else Verdict(Outcome.UNBALANCED, found.leader, found.runner_up)

    without = Sample.of_all(going_on[arm] for arm in bare)
    return Verdicts(
        among({arm: clicking[arm] for arm in boxed}) if len(boxed) > 1 else None,
        {arm: among({arm: going_on[arm], bare[0]: without}) for arm in boxed if bare},
    )


def _verdict(arms: dict[int, Sample], pairs: int) -> Verdict:
    """Each arm's sessions, and how many of them succeeded.

    A mixture sequential probability ratio test (Johari, Pekelis and Walsh, "Always valid inference"): the
    chance that it ever names a false winner is bounded, however often it is asked.
    """
    leader, *others = sorted(arms, key=lambda arm: -arms[arm].total / max(arms[arm].size, 1))
    best, second, undecided = arms[leader], arms[others[0]], Verdict(Outcome.OPEN, leader, others[0])
    if not all(arm.size for arm in arms.values()) or not _pooled_variance(best, second):
        return undecided
    beaten = [arm for arm in others if _margin(best, arms[arm], pairs) < best.mean - arms[arm].mean]
    if beaten == others or _is_tie(best, second, pairs):
        return undecided._replace(outcome=Outcome.WINNER if beaten == others else Outcome.TIE, beaten=beaten)
    return undecided._replace(beaten=beaten, growth=_growth(best, second, pairs))


def is_unbalanced(sessions: Sequence[float]) -> bool:
    """Whether chance does not explain the arms' sizes, which means that sessions get lost."""
    total, share = sum(sessions), 1 / len(sessions)
    deviation = max(abs(count - total * share) for count in sessions)
    return total >= 100 and erfc(deviation / sqrt(2 * total * share * (1 - share))) < UNBALANCED_AT


def _pooled_rate(one: Sample, other: Sample) -> float:
    return (one.total + other.total) / (one.size + other.size)


def _pooled_variance(one: Sample, other: Sample) -> float:
    rate = _pooled_rate(one, other)
    return rate * (1 - rate) * (1 / one.size + 1 / other.size)


def _margin(one: Sample, other: Sample, pairs: int) -> float:
    """The true difference lies within this of the observed one, at all looks together."""
    rate, variance = _pooled_rate(one, other), _pooled_variance(one, other)
    if min(rate, 1 - rate) * (one.size + other.size) < FEWEST_EVENTS:
        return inf
    widening = 1 + (EXPECTED_DIFFERENCE * rate * (1 - rate)) ** 2 / variance
    return sqrt(variance * widening / (widening - 1) * (2 * log(pairs / FALSE_WINNERS) + log(widening)))


def _is_tie(leader: Sample, other: Sample, pairs: int) -> bool:
    return leader.mean - other.mean + _margin(leader, other, pairs) < NEGLIGIBLE_DIFFERENCE * leader.mean


def _growth(leader: Sample, other: Sample, pairs: int) -> float | None:
    """Supposes that the rates stay as they are."""

    def is_enough(growth: float) -> bool:
        one, two = (Sample(arm.size * growth, arm.total * growth) for arm in (leader, other))
        return _margin(one, two, pairs) < one.mean - two.mean or _is_tie(one, two, pairs)

    place = bisect_left(GROWTHS, True, key=is_enough)
    return GROWTHS[place] if place < len(GROWTHS) else None
