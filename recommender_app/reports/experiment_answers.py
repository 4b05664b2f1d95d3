"""An experiment's verdicts in plain words: an answer to each question, and what to do."""

from functools import cached_property
from typing import NamedTuple

from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from recommender_app.engine.evaluation.experiments import Outcome, Verdict
from recommender_app.models.comparisons import NO_BOX
from recommender_app.reports.experiments import Report
from recommender_app.store.strategy_words import strategy_words

LETTERS = "ABCD"


class Rate(NamedTuple):
    name: str
    share: float | None
    successes: int
    sessions: int


class Answer(NamedTuple):
    question: str
    sentences: list[str]
    measure: str
    rates: list[Rate]


class Answers:
    def __init__(self, report: Report) -> None:
        self.report, self.arms = report, report.experiment.arms
        self.clicks, self.going_on = report.verdicts
        names = [strategy_words(arm).name for arm in self.arms]
        self.headings = [f"{letter}: {name}" for letter, name in zip(LETTERS, names, strict=False)]
        self.names = names if len(set(names)) == len(names) else self.headings

    @property
    def outcome(self) -> Outcome:
        """Of the experiment as a whole."""
        outcomes = {verdict.outcome for verdict in [self.clicks, *self.going_on.values()] if verdict}
        if self.winner is not None:
            return Outcome.WINNER
        return next((one for one in (Outcome.UNBALANCED, Outcome.OPEN) if one in outcomes), Outcome.TIE)

    @cached_property
    def winner(self) -> int | None:
        """The arm to adopt. Clicks do not make up for driving visitors away."""
        if self.going_on and all(map(self._harms, self.going_on)):
            return int(self.arms.index(NO_BOX))
        if not self.clicks:
            return next(filter(self._helps, self.going_on), None)
        is_clear = self.clicks.outcome == Outcome.WINNER and not self._harms(self.clicks.leader)
        return self.clicks.leader if is_clear else None

    @property
    def advice(self) -> str:
        if self.winner is not None and self.arms[self.winner] == NO_BOX:
            return _("Visitors read on more often without a box. Consider turning it off.")
        if self.winner is not None:
            return _("“%s” wins. Use it for all visitors.") % self.names[self.winner]
        if self.outcome == Outcome.UNBALANCED:
            return _(
                "This result cannot be trusted: the groups are unbalanced, so visits are getting lost. "
                "Mend the faults under System, and start a new experiment."
            )
        if self.clicks and self.clicks.outcome == Outcome.WINNER:
            text = _(
                "“%s” gets the most clicks, but visitors leave sooner than without a box. Do not adopt it."
            )
            return text % self.names[self.clicks.leader]
        if self.outcome == Outcome.TIE:
            return _("No single winner has come out of this, and waiting is unlikely to change that.")
        if self.report.experiment.ended:
            return _("This experiment was stopped before it had a winner.")
        return _("There is no winner yet. Let the experiment run.")

    def each(self) -> list[Answer]:
        answers = []
        if self.clicks:
            question, measure = _("Which strategy gets the most clicks?"), _("Visits with a click on a tip")
            rates = [
                rate for rate, arm in zip(self._rates("clicking"), self.arms, strict=True) if arm != NO_BOX
            ]
            answers.append(Answer(question, self._on_clicks(self.clicks), measure, rates))
        if self.going_on:
            question, measure = _("Does the box make visitors read on?"), _("Visits with a second page")
            sentences = list(map(self._on_going_on, self.going_on))
            answers.append(Answer(question, sentences, measure, self._rates("going_on")))
        return answers

    def _on_clicks(self, verdict: Verdict) -> list[str]:
        names = {"one": self.names[verdict.leader], "other": self.names[verdict.runner_up]}
        if verdict.outcome == Outcome.WINNER:
            return [_("“%(one)s” clearly gets the most clicks.") % names]
        behind = [_("“%s” is clearly behind.") % self.names[arm] for arm in verdict.beaten]
        if verdict.outcome == Outcome.TIE:
            return [_("“%(one)s” and “%(other)s” get about as many clicks.") % names, *behind]
        return [self._undecided(verdict), *behind]

    def _on_going_on(self, arm: int) -> str:
        name, verdict = self.names[arm], self.going_on[arm]
        if self._helps(arm):
            return _("Yes: with “%s”, clearly more visitors read on than without a box.") % name
        if self._harms(arm):
            return _("No: with “%s”, clearly fewer visitors read on than without a box.") % name
        if verdict.outcome == Outcome.TIE:
            return _("With “%s”, about as many visitors read on as without a box.") % name
        return f"“{name}”: {self._undecided(verdict)}"

    def _undecided(self, verdict: Verdict) -> str:
        if verdict.outcome == Outcome.UNBALANCED:
            return _("No answer, since the groups are unbalanced.")
        if self.report.experiment.ended:
            return _("There were too few visits to tell.")
        if not (days := self.report.days_needed(verdict.growth)):
            return _("Too early to tell.")
        return ngettext(
            "Too early to tell. At this rate it takes about %s more day.",
            "Too early to tell. At this rate it takes about %s more days.",
            days,
        ) % number_format(days, force_grouping=True)

    def _helps(self, arm: int) -> bool:
        return self._winner_against_no_box(arm) == arm

    def _harms(self, arm: int) -> bool:
        return self._winner_against_no_box(arm) not in (arm, None)

    def _winner_against_no_box(self, arm: int) -> int | None:
        verdict = self.going_on.get(arm)
        return verdict.leader if verdict and verdict.outcome == Outcome.WINNER else None

    def _rates(self, key: str) -> list[Rate]:
        return [
            Rate(name, sample.mean if sample.size else None, int(sample.total), int(sample.size))
            for name, sample in zip(self.names, self.report.samples(key), strict=True)
        ]
