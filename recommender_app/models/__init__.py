from recommender_app.models.blobs import Blob
from recommender_app.models.builds import Build
from recommender_app.models.comparisons import Evaluation, Experiment
from recommender_app.models.crawls import Fetch, Harm, Hold
from recommender_app.models.days import Day, Refusal
from recommender_app.models.faults import Fault
from recommender_app.models.jobs import Job, PastImport
from recommender_app.models.pages import Page, Status, Unfit
from recommender_app.models.rules import Block, Pin, Push, PushDay, Related
from recommender_app.models.screens import Overview, Preview, SiteMap
from recommender_app.models.state import State, changed, database, publish_change
from recommender_app.models.templates import Template
from recommender_app.models.views import View, ViewRow

__all__ = [
    "Blob",
    "Block",
    "Build",
    "Day",
    "Evaluation",
    "Experiment",
    "Fault",
    "Fetch",
    "Harm",
    "Hold",
    "Job",
    "Overview",
    "Page",
    "PastImport",
    "Pin",
    "Preview",
    "Push",
    "PushDay",
    "Refusal",
    "Related",
    "SiteMap",
    "State",
    "Status",
    "Template",
    "Unfit",
    "View",
    "ViewRow",
    "changed",
    "database",
    "publish_change",
]
