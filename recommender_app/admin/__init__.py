from django.contrib import admin

from recommender_app import models
from recommender_app.admin.evaluations import EvaluationAdmin
from recommender_app.admin.experiments import ExperimentAdmin
from recommender_app.admin.faults import FaultAdmin
from recommender_app.admin.jobs import JobAdmin
from recommender_app.admin.overview import OverviewAdmin
from recommender_app.admin.pages import PageAdmin
from recommender_app.admin.places import list_places
from recommender_app.admin.preview import PreviewAdmin
from recommender_app.admin.pushes import PushAdmin
from recommender_app.admin.rules import BlockAdmin, PinAdmin, RelatedAdmin
from recommender_app.admin.site_map import SiteMapAdmin


def register(site: admin.AdminSite) -> None:
    """Add the dashboard to an admin site. The default site has it already."""
    site.register(models.Overview, OverviewAdmin)
    site.register(models.Page, PageAdmin)
    site.register(models.Push, PushAdmin)
    site.register(models.Pin, PinAdmin)
    site.register(models.Block, BlockAdmin)
    site.register(models.Related, RelatedAdmin)
    site.register(models.Preview, PreviewAdmin)
    site.register(models.SiteMap, SiteMapAdmin)
    site.register(models.Evaluation, EvaluationAdmin)
    site.register(models.Experiment, ExperimentAdmin)
    site.register(models.Job, JobAdmin)
    site.register(models.Fault, FaultAdmin)
    list_places(site)


register(admin.site)
