"""What a job is busy with, for editors. The keys are the stages that a terminal shows."""

from django.utils.translation import gettext_lazy as _

from recommender_app.models import Job

STAGES = {
    "Waiting for its turn": _("Waiting for another job to end"),
    "Crawling": _("Fetching pages"),
    "Understanding pages": _("Finding titles, summaries and pictures"),
    "Storing pages": _("Storing pages"),
    "Reading": _("Reading the files"),
    "Storing views": _("Storing views"),
    "Removing views": _("Removing views"),
    "Pruning": _("Removing views"),
    "Counting": _("Counting visits"),
    "Counting days": _("Counting visits"),
    "Learning": _("Learning"),
    "Fitting clusters": _("Looking for typical paths"),
    "Replaying": _("Replaying past visits"),
    "Storing the model": _("Storing the model"),
    "Going live": _("Storing the model"),
}


def stage_of(job: Job) -> str:
    return str(STAGES.get(job.stage) or job.get_status_display())
