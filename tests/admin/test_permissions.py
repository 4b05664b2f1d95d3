import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.urls import include, path
from django.utils import timezone

from recommender_app.admin import register
from recommender_app.models import Block, Evaluation, Experiment, Fault, Pin, Push, Related, State
from tests.admin.conftest import ADMIN, id_of
from tests.helpers import run

office = admin.AdminSite(name="office")
register(office)
urlpatterns = [path("office/", office.urls), path("recommender/", include("recommender_app.urls"))]


@pytest.fixture
def addresses(new):
    """Every URL of ours in the admin, each for a row that exists."""
    Push.objects.create(page=new)
    Pin.objects.create(page=new)
    Block.objects.create(pattern="/b/")
    Related.objects.create(page=new, target_id=id_of("/a/"))
    Fault.objects.create(activity="storing views", last_seen=timezone.now())
    State.objects.update(experiment=Experiment.objects.create(name=new.title, arms=["blend", "none"]))
    run("recommender_evaluate")
    found = []
    for model in filter(admin.site.is_registered, apps.get_app_config("recommender_app").get_models()):
        pk = new.pk if model._meta.model_name == "page" else model.objects.first().pk
        for pattern in admin.site.get_model_admin(model).get_urls():
            route = re.sub(r"<\w+:build_id>", str(State.read().live_id), str(pattern.pattern))
            found.append(f"{model._meta.model_name}/{re.sub('<.*?>', str(pk), route)}")
    return found


def everything():
    models = [*apps.get_app_config("recommender_app").get_models(), LogEntry]
    return [list(model.objects.order_by("pk").values_list()) for model in models]


@pytest.mark.parametrize("who", ["anonymous", "staff"])
def test_no_url_gives_data_or_changes_anything(client, staff_who_may, addresses, new, who):
    client = staff_who_may() if who == "staff" else client
    form = {"post": "yes", "kind": "rebuild", "audience": "nobody", "strategy": "popular", "page": new.pk}
    form |= {
        "strength": 9,
        "pattern": "*",
        "action": "withdraw",
        "_selected_action": new.pk,
        "withdrawn": "on",
    }
    before = everything()
    assert len(addresses) > 70
    for address in addresses:
        for response in (
            client.get(ADMIN + address, follow=True),
            client.post(ADMIN + address, form, follow=True),
        ):
            assert response.status_code == 403 or response.request["PATH_INFO"] == "/admin/login/", address
            assert "Brand new" not in response.text
            assert "kijkook_preview" not in client.cookies
    assert everything() == before


def test_viewer_changes_nothing(staff_who_may, addresses, new):
    names = {address.partition("/")[0] for address in addresses}
    viewer = staff_who_may(*(f"view_{name}" for name in names))
    viewer.get(f"{ADMIN}overview/")  # counts the days
    form = {
        "post": "yes",
        "kind": "prune",
        "audience": "nobody",
        "strategy": "popular",
        "page": new.pk,
        "pattern": "*",
    }
    before = everything()
    for address in addresses:
        assert viewer.post(ADMIN + address, form).status_code < 500
    assert everything() == before


@pytest.mark.urls(__name__)
@pytest.mark.parametrize("language", ["en", "nl"])
def test_every_screen_opens_on_a_custom_site_and_keeps_titles_as_text(
    admin_client, addresses, new, settings, language
):
    settings.LANGUAGE_CODE = language
    opened = 0
    for address in addresses:
        query = {"trail": new.pk} if address in ("preview/", "sitemap/") else {}
        response = admin_client.get(f"/office/recommender_app/{address}", query, follow=True)
        assert response.status_code in (200, 403, 405), address
        if "html" in response["Content-Type"]:
            assert "<script>Brand" not in response.text
            assert not re.search(r'(href|src|action)="(/admin/|https?:|//)', response.text), address
        opened += response.status_code == 200
    assert opened > 50
    assert Evaluation.objects.exists()
