import json

import pytest
from django.contrib.auth.models import Permission
from django.test import Client

from recommender_app import recommend
from recommender_app.api.urls import urlpatterns
from recommender_app.models import Job, Page, Push
from tests.api.test_public import API
from tests.helpers import Visitor


def send(client, method, path, **body):
    return getattr(client, method)(API + path, body, "application/json")


def urls(page):
    return [tip.url for tip in recommend([page])]


def test_pages_in_bulk_then_a_rebuild(admin_client):
    pages = [{"url": f"/{name}/", "title": name, "links": ["/a/"]} for name in "abc"]
    assert send(admin_client, "put", "pages/", pages=[*pages, pages[0]]).json() == {"changed": 3}
    assert send(admin_client, "put", "pages/", pages=[pages[0] | {"title": "New"}, pages[1]]).json() == {
        "changed": 1
    }
    job = send(admin_client, "post", "jobs/", kind="rebuild").json()
    assert "3 pages" in admin_client.get(f"{API}jobs/{job['id']}/").json()["summary"]
    assert urls("/b/") == ["/c/"]
    assert send(admin_client, "post", "pages/withdraw/", urls=["/c/", "/later/", "/c/"]).status_code == 204
    assert urls("/b/") == []
    send(admin_client, "post", "pages/restore/", urls=["/c/"])
    assert urls("/b/") == ["/c/"]


@pytest.mark.parametrize(
    ("pages", "field"),
    [
        ([{"url": "/a/", "title": "A"}, {"url": "b", "title": "B"}], "pages.1.url"),
        ([{"url": "/a/"}], "pages.0.title"),
        ([{"url": "/a/", "title": "A", "links": "/b/"}], "pages.0.links"),
        ([{"url": "/a/", "title": "A"}] * 501, "pages"),
    ],
)
def test_bad_batch_names_the_field_and_stores_nothing(admin_client, pages, field):
    response = send(admin_client, "put", "pages/", pages=pages)
    assert (response.status_code, list(response.json()["invalid"])) == (400, [field])
    assert not Page.objects.exists()


def test_pushes(admin_client, sync):
    push = send(admin_client, "put", "pushes/", url="/g/", strength=5).json()
    assert urls("/h/")[0] == "/g/"
    assert admin_client.get(f"{API}pushes/").json() == {"pushes": [push]}
    backwards = {"starts": "2026-02-01T00:00:00Z", "ends": "2026-01-01T00:00:00Z"}
    for wrong, field in [({"url": "/none/"}, "url"), ({"strength": "nan"}, "strength"), (backwards, "ends")]:
        assert list(send(admin_client, "put", "pushes/", **{"url": "/g/"} | wrong).json()["invalid"]) == [
            field
        ]
    assert [admin_client.delete(f"{API}pushes/{push['id']}/").status_code for _ in range(2)] == [204, 404]


def test_statistics(admin_client, sync):
    Visitor().open("/h/")
    sync()
    figures = admin_client.get(f"{API}statistics/", {"days": 2}).json()
    assert [day["boxes"] for day in figures["days"]] == [0, 1]
    assert figures["top_tips"][0] == {"site": "", "url": "/a/", "shown": 1, "clicks": 0}


def test_every_operation_needs_its_own_permissions(sync, django_user_model):
    user, client = django_user_model.objects.create(username="script"), Client()
    everything = Permission.objects.filter(content_type__app_label="recommender_app")
    client.force_login(user)
    body, jobs = {"url": "/a/", "urls": ["/a/"], "pages": [], "kind": "prune"}, Job.objects.count()
    for pattern in urlpatterns[3:-1]:
        for method, operation in pattern.callback.cls.operations.items():
            user.user_permissions.set(everything.exclude(codename=operation.permissions[-1]))
            for caller in (Client(), client):
                response = caller.generic(
                    method.upper(), API + str(pattern.pattern).replace("<id>", "1"), json.dumps(body)
                )
                assert response.status_code == 403
    assert (Job.objects.count(), Push.objects.count(), Page.objects.filter(withdrawn=True).count()) == (
        jobs,
        0,
        0,
    )


def test_session_needs_a_csrf_token(admin_user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin_user)
    assert "CSRF" in client.post(f"{API}jobs/", '{"kind": "prune"}', "text/plain").json()["detail"]
