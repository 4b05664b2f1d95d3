import numpy as np
import pytest
from scipy import stats

from recommender_app.engine.evaluation.experiments import Outcome, Sample, t_test, verdicts, z_test


def verdict(arms):
    return verdicts(arms, arms, [True] * len(arms)).clicks


def daily_verdicts(dice, rates, sessions_a_day, days):
    sessions = dice.multinomial(sessions_a_day, [1 / len(rates)] * len(rates), days)
    totals = zip(sessions.cumsum(0).tolist(), dice.binomial(sessions, rates).cumsum(0).tolist(), strict=True)
    return (verdict([Sample(*arm) for arm in zip(*day, strict=True)]) for day in totals)


def winner(daily):
    return next((one.leader for one in daily if one.outcome == Outcome.WINNER), None)


def test_counts_of_the_paper_are_significant():
    arms = [Sample(8444, 20), Sample(8278, 115)]
    assert z_test(*arms).p < 1e-10
    assert verdict(arms)[:2] == (Outcome.WINNER, 1)


@pytest.mark.parametrize(("rates", "sessions_a_day"), [((0.01, 0.01), 2000), ((0.4, 0.4, 0.4), 300)])
def test_equal_arms_checked_daily_seldom_give_a_winner(rates, sessions_a_day):
    dice = np.random.default_rng(0)
    assert sum(winner(daily_verdicts(dice, rates, sessions_a_day, 60)) is not None for _ in range(1000)) <= 50


@pytest.mark.parametrize("has_box", [(True, True, False), (True, True, True, False), (True, False, False)])
def test_two_questions_together_seldom_give_a_false_winner(has_box):
    dice, arms = np.random.default_rng(0), len(has_box)

    def names_a_winner():
        sessions = dice.multinomial(900, [1 / arms] * arms, 40)
        clicking, going_on = (
            np.dstack([sessions, dice.binomial(sessions, rate)]).cumsum(0).tolist() for rate in (0.1, 0.4)
        )
        for day in zip(clicking, going_on, strict=True):
            found = verdicts(*([Sample(*arm) for arm in measure] for measure in day), has_box)
            if any(one and one.outcome == Outcome.WINNER for one in [found.clicks, *found.going_on.values()]):
                return True
        return False

    assert sum(names_a_winner() for _ in range(400)) <= 20


def test_a_second_question_raises_the_bar_for_the_first():
    close, bare = [Sample(1000, 100), Sample(1000, 148)], Sample(1000, 0)
    assert verdict(close).outcome == Outcome.WINNER
    assert verdicts([*close, bare], [bare] * 3, [True, True, False]).clicks.outcome == Outcome.OPEN


def test_doubled_click_rate_is_found_by_ten_thousand_sessions_an_arm():
    dice = np.random.default_rng(0)
    assert sum(winner(daily_verdicts(dice, (0.01, 0.02), 1000, 20)) == 1 for _ in range(1000)) >= 800


def test_estimate_of_the_sessions_needed():
    growth = verdict([Sample(1000, 10), Sample(1000, 15)]).growth
    for factor, outcome in [(0.9, Outcome.OPEN), (1, Outcome.WINNER)]:
        arms = [Sample(1000 * growth * factor, clicks * growth * factor) for clicks in (10, 15)]
        assert verdict(arms).outcome == outcome


def test_equal_arms_end_in_a_tie():
    assert verdict([Sample(10**6, 10**4), Sample(10**6, 10**4 + 20)]).outcome == Outcome.TIE


@pytest.mark.parametrize("size", [2, 3, 10, 100, 100_000])
def test_t_test_agrees_with_scipy(size):
    dice = np.random.default_rng(size)
    one, other = dice.normal(0, 1, size), dice.normal(2 / size**0.5, 3, size + 3)
    ours = t_test(*(Sample(len(values), values.sum(), (values**2).sum()) for values in (one, other)))
    assert ours == pytest.approx(tuple(stats.ttest_ind(one, other, equal_var=False)), abs=1e-3)
