"""What is set up, what is wrong, and what to do about each."""

import time
from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone
from django.utils.formats import number_format
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from recommender_app.catalogue.hold_words import account_of
from recommender_app.conf import conf
from recommender_app.models import Build, Fault, Hold, Job, Page, State, Status, database
from recommender_app.models.views import latest_possible
from recommender_app.serving.recommend import current_snapshot
from recommender_app.store.strategies import problem_with
from recommender_app.store.views import all_views

OLD = timedelta(days=2)
QUIET_SECONDS = 86_400
LONGEST_WAIT = timedelta(minutes=5)
NEWEST_VIEWS = 2000


class Sign(NamedTuple):
    is_good: bool
    text: str
    remedy: str = ""
    job: str = ""  # the kind that is the remedy
    detail: str = ""


class Health:
    def __init__(self, state: State) -> None:
        self.state = state
        self.jobs = Job.objects.using(database()).order_by("-pk")
        self.pages = Page.objects.using(database()).filter(status=Status.PUBLIC).count()
        self.live = Build.objects.using(database()).filter(pk=state.live_id or 0).first()
        views = all_views().filter(time__lte=latest_possible())
        newest = views.order_by("-time").values_list("time", "imported")[:NEWEST_VIEWS]
        self.last_view = next((moment / 1000 for moment, imported in newest if not imported), None)

    @property
    def is_set_up(self) -> bool:
        return bool(self.pages and self.live and self.last_view)

    def signs(self) -> list[Sign]:
        """The first three are the steps of setting up."""
        return [self._catalogue(), self._model(), self._views(), *self._faults(), *self._others()]

    def _last(self, kind: str) -> Job | None:
        return self.jobs.filter(kind=kind, status__in=[Job.Status.DONE, Job.Status.FAILED]).first()

    def _catalogue(self) -> Sign:
        crawl, pages = self._last(Job.Kind.CRAWL), {"pages": number_format(self.pages, force_grouping=True)}
        if not conf().SITES:
            if self.pages:
                return Sign(True, _("The catalogue has %(pages)s pages, from a pages file.") % pages)
            remedy = _(
                'Put RECOMMENDER = {"SITES": ["https://www.example.org"]} in the settings, with your address.'
            )
            return Sign(False, _("The catalogue is empty, because there is no site to crawl."), remedy)
        if not crawl:
            text = _("The site has not been crawled yet.")
            return Sign(False, text, _("Crawl it, to fill the catalogue with its public pages."), "crawl")
        if held_crawls():
            return Sign(
                False, _("The last crawl is held back."), _("See why at the top of this screen."), "crawl"
            )
        if crawl.status == Job.Status.FAILED:
            text = (
                _("The last crawl failed.")
                if self.pages
                else _("The catalogue is empty: the crawl found no page.")
            )
            remedy = _(
                "Check that this server can reach the addresses in SITES without a login, or set CRAWL_VIA."
            )
            return Sign(False, text, remedy, "crawl", crawl.summary)
        text = _("The catalogue has %(pages)s pages, and was crawled %(age)s ago.")
        return _fresh(text % (pages | {"age": timesince(crawl.created, depth=1)}), crawl.created, "crawl")

    def _model(self) -> Sign:
        rebuild = self._last(Job.Kind.REBUILD)
        if rebuild and rebuild.status == Job.Status.FAILED and self.pages:
            remedy = _("Try again. A model that was held back can be put live under Jobs.")
            return Sign(False, _("The last rebuild put no model live."), remedy, "rebuild", rebuild.summary)
        if not self.live:
            remedy = _("Build one when the catalogue has pages. It needs no visitors to start with.")
            return Sign(
                False,
                _("There is no model yet, so there is no box."),
                remedy,
                "rebuild" if self.pages else "",
            )
        text = _("The model was built %(age)s ago.") % {"age": timesince(self.live.created, depth=1)}
        return _fresh(text, self.live.created, "rebuild")

    def _views(self) -> Sign:
        if self.last_view and time.time() - self.last_view < QUIET_SECONDS:
            return Sign(True, _("Views are arriving."))
        text = _("No view has arrived for over a day.") if self.last_view else _("No view has arrived yet.")
        remedy = _("Put this in your page template, and open a page. Run “manage.py check” if no view comes.")
        return Sign(False, text, remedy, detail="{% load recommender %}{% recommendation_box %}")

    def _faults(self) -> list[Sign]:
        faults = (
            Fault.objects.using(database()).filter(last_seen__gt=timezone.now() - OLD).order_by("-last_seen")
        )
        text = _("A web worker had a fault %(age)s ago (%(count)d in all). Its pages were served as usual.")
        remedy = _("If it goes on, check the database and the server's log. Then delete it under Faults.")
        return [
            Sign(
                False,
                text % {"age": timesince(one.last_seen, depth=1), "count": one.count},
                remedy,
                detail=f"{one.activity}: {one.message}",
            )
            for one in faults
        ] or [Sign(True, _("Web workers report no faults."))]

    def _others(self) -> list[Sign]:
        signs = []
        if self.state.strategy and (problem := problem_with(self.state.strategy)):
            text = _("The chosen strategy cannot be used, so that of the settings is.")
            signs.append(Sign(False, text, _("Choose another."), detail=problem))
        if (snapshot := current_snapshot()) and snapshot.loaded and snapshot.rules.blocked.all():
            signs.append(
                Sign(False, _("Every page is blocked, so there is no box."), _("Look under Blocks."))
            )
        waited = (timezone.now() - OLD, timezone.now() - LONGEST_WAIT)
        if self.jobs.filter(status=Job.Status.WAITING, created__range=waited).exists():
            signs.append(Sign(False, _("A job has been waiting for minutes."), _("Start a Celery worker.")))
        return signs


def held_crawls() -> list[tuple[Hold, str]]:
    """Each with what it saw and the likely cause."""
    return [(hold, account_of(hold)) for hold in Hold.objects.using(database()).order_by("site")]


def _fresh(text: str, moment: datetime, job: str) -> Sign:
    if timezone.now() - moment < OLD:
        return Sign(True, text)
    return Sign(False, text, _("Run recommender_update every hour or night, from cron or Celery beat."), job)
