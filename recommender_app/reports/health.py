"""What is set up, what is wrong, and what to do about each."""

import time
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from django.core.checks import CheckMessage
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from recommender_app.catalogue.hold_words import account_of
from recommender_app.conf import conf
from recommender_app.engine.storage import FORMAT
from recommender_app.models import Build, Fault, Hold, Job, Page, Related, State, Status, database
from recommender_app.models.views import latest_possible
from recommender_app.reports.faults import advice_on
from recommender_app.serving.recommend import current_snapshot
from recommender_app.store.strategies import base_name, default_of, problem_with
from recommender_app.store.views import all_views
from recommender_app.words import stored_form, translated

OLD = timedelta(days=2)
QUIET_SECONDS = 86_400
LONGEST_WAIT = timedelta(minutes=5)
NEWEST_VIEWS = 2000


class Sign(NamedTuple):
    is_good: bool
    text: str
    remedy: str = ""
    action: str = ""  # the button that is the remedy: a kind of job, a screen, "show" or "release"
    detail: str = ""


class Health:
    def __init__(self, state: State, mistakes: Sequence[CheckMessage] = ()) -> None:
        """`mistakes` are what the system checks found."""
        self.state, self.mistakes = state, mistakes
        self.jobs = Job.objects.using(database()).order_by("-pk")
        self.pages = Page.objects.using(database()).filter(status=Status.PUBLIC).count()
        self.live = Build.objects.using(database()).filter(pk=state.live_id or 0).first()
        views = all_views().filter(time__lte=latest_possible())
        newest = views.order_by("-time").values_list("time", "imported")[:NEWEST_VIEWS]
        self.last_view = next((moment / 1000 for moment, imported in newest if not imported), None)

    @property
    def is_set_up(self) -> bool:
        return bool(self.pages and self.live and self.last_view)

    @cached_property
    def steps(self) -> list[Sign]:
        """Those of setting up, in order."""
        return [self._catalogue(), self._model(), self._views()]

    @cached_property
    def warnings(self) -> list[Sign]:
        """What is wrong besides the steps. What keeps the box from visitors comes first."""
        return [*self._mistakes(), *choice_warnings(self.state), *self._faults(), *self._stuck_jobs()]

    def problems(self) -> list[Sign]:
        """Until the site is set up, its steps are a checklist and no problems."""
        return [*self.warnings, *(step for step in self.steps if self.is_set_up and not step.is_good)]

    def _last(self, kind: str) -> Job | None:
        return self.jobs.filter(kind=kind, status__in=[Job.Status.DONE, Job.Status.FAILED]).first()

    def _catalogue(self) -> Sign:
        crawl, pages = self._last(Job.Kind.CRAWL), {"pages": number_format(self.pages, force_grouping=True)}
        if not conf().SITES:
            if self.pages:
                return Sign(True, _("The catalogue has %(pages)s pages, from a pages file.") % pages)
            text = _("The catalogue is empty, because there is no site to crawl.")
            remedy = _("Ask the site's programmer to put this in the settings, with your address.")
            return Sign(False, text, remedy, detail='RECOMMENDER = {"SITES": ["https://www.example.org"]}')
        if not crawl:
            text = _("The site has not been crawled yet.")
            return Sign(False, text, _("Crawl it, to fill the catalogue with its public pages."), "crawl")
        if held_crawls():
            remedy = _("If the site is well again, crawl it. If the change is meant, accept it.")
            return Sign(False, _("The last crawl is held back."), remedy, "crawl")
        if crawl.status == Job.Status.FAILED:
            text = (
                _("The last crawl failed.")
                if self.pages
                else _("The catalogue is empty: the crawl found no page.")
            )
            remedy = _("Try again. If it keeps failing, pass this on to whoever runs the server.")
            return Sign(False, text, remedy, "crawl", crawl.result)
        text = _("The catalogue has %(pages)s pages, and was crawled %(age)s ago.")
        return _fresh(text % (pages | {"age": timesince(crawl.created, depth=1)}), crawl.created, "crawl")

    def _model(self) -> Sign:
        if self.live and self.live.format != FORMAT:
            text = _("The model is from another version of Kijk ook, so there is no box yet.")
            return Sign(
                False, text, _("A new one is built by itself. Start that now if nothing happens."), "rebuild"
            )
        if self.live and self.state.holds_model:
            text = _("An earlier model is held live, so the tips learn nothing new.")
            remedy = _("Model %d stays until you release it. Then the newest model takes over.")
            return Sign(False, text, remedy % self.live.pk, "release")
        rebuild = self._last(Job.Kind.REBUILD)
        if rebuild and rebuild.status == Job.Status.FAILED and self.pages and not self._is_overruled(rebuild):
            remedy = _("Try again. A model that was held back can be put live under System.")
            return Sign(False, _("The last rebuild put no model live."), remedy, "rebuild", rebuild.result)
        if not self.live:
            remedy = _("Build one when the catalogue has pages. It needs no visitors to start with.")
            action = "rebuild" if self.pages else ""
            return Sign(False, _("There is no model yet, so there is no box."), remedy, action)
        text = _("The model was built %(age)s ago.") % {"age": timesince(self.live.created, depth=1)}
        return _fresh(text, self.live.created, "rebuild")

    def _is_overruled(self, rebuild: Job) -> bool:
        """Whether an editor has put live what this rebuild held back."""
        return bool(self.live and self.live.objection and self.live.created > rebuild.created)

    def _views(self) -> Sign:
        if self.last_view and time.time() - self.last_view < QUIET_SECONDS:
            return Sign(True, _("Views are arriving."))
        text = _("No view has arrived for over a day.") if self.last_view else _("No view has arrived yet.")
        remedy = _(
            "Ask the site's programmer to put this in the page template. Then open a page of the site."
        )
        return Sign(False, text, remedy, detail="{% load recommender %}{% recommendation_box %}")

    def _mistakes(self) -> list[Sign]:
        if not self.mistakes:
            return []
        detail = "\n".join(f"{one.msg} {one.hint or ''}".strip() for one in self.mistakes)
        remedy = _("Pass this on to the site's programmer.")
        return [Sign(False, _("There is a mistake in the site's settings."), remedy, detail=detail)]

    def _faults(self) -> list[Sign]:
        faults = Fault.objects.using(database()).filter(last_seen__gt=timezone.now() - OLD)
        latest = {advice_on(fault): fault.last_seen for fault in faults.order_by("last_seen")}
        when = _("This last happened %s ago.")
        return [
            Sign(False, advice.meaning, f"{when % timesince(moment, depth=1)} {advice.remedy}", "faults")
            for advice, moment in latest.items()
        ]

    def _stuck_jobs(self) -> list[Sign]:
        waited = (timezone.now() - OLD, timezone.now() - LONGEST_WAIT)
        waiting = self.jobs.filter(status=Job.Status.WAITING, created__range=waited)
        if all(job.stage and not job.has_died for job in waiting):  # these only wait their turn
            return []
        remedy = _("Ask whoever runs the server to start a Celery worker.")
        return [Sign(False, _("A job has been waiting for minutes."), remedy)]


def choice_warnings(state: State) -> Iterator[Sign]:
    """The editors' own choices that keep tips from visitors."""
    if state.audience == State.Audience.NOBODY:
        yield Sign(
            False, _("The box is shown to nobody."), _("Visitors get no tips until you show it."), "show"
        )
    if state.audience == State.Audience.PREVIEW:
        text = _("The box is shown to preview browsers only.")
        yield Sign(False, text, _("Visitors get no tips until you show it."), "show")
    if state.strategy and (problem := problem_with(state.strategy)):
        text = _("The chosen strategy cannot be used, so that of the settings is.")
        yield Sign(False, text, _("Choose another."), detail=problem)
    is_manual = base_name(default_of(state) or conf().STRATEGY) == "manual"
    if is_manual and not Related.objects.using(database()).exists():
        text = _("The default strategy shows related pages, and there are none.")
        remedy = _("Most boxes stay empty until you relate some pages or choose another strategy.")
        yield Sign(False, text, remedy, "related")
    if (snapshot := current_snapshot()) and snapshot.loaded and snapshot.rules.blocked.all():
        text = _("Every page is blocked, so there is no box.")
        yield Sign(False, text, _("Remove the block that matches too much."), "blocks")


def held_crawls() -> list[tuple[Hold, str]]:
    """Each with what it saw and the likely cause."""
    holds = Hold.objects.using(database()).order_by("site")
    return [(hold, translated(stored_form(account_of(hold)))) for hold in holds]


def _fresh(text: str, moment: datetime, job: str) -> Sign:
    if timezone.now() - moment < OLD:
        return Sign(True, text)
    remedy = _("That is too long ago. Ask whoever runs the server to schedule this every hour or night.")
    return Sign(False, text, remedy, job, "manage.py recommender_update")
