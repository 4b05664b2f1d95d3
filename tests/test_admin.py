import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission

from recommender_app import recommend
from recommender_app.models import Page, Push
from tests.helpers import RANKED_SESSIONS
from tests.host.urls import LETTERS

PAGES = "/admin/recommender_app/page/"


@pytest.fixture
def new(learn):
    learn([*LETTERS, {"url": "/new/", "title": "<script>Brand new</script>"}], RANKED_SESSIONS)
    return Page.objects.get(path="/new/")


def act(client, action, page):
    return client.post(PAGES, {"action": action, "_selected_action": page.pk}, follow=True)


def first_tip():
    return recommend(["/h/"])[0]


def test_webmaster_finds_a_page_that_nobody_visited_and_pushes_it(admin_client, new):
    listing = admin_client.get(PAGES, {"q": "brand"})
    assert list(listing.context["cl"].result_list) == [new]
    assert "<script>Brand" not in listing.text
    assert first_tip().url != "/new/"
    assert "1 page was pushed" in act(admin_client, "push", new).text
    assert (first_tip().url, first_tip().reason) == ("/new/", "pushed")
    assert LogEntry.objects.count() == 1
    admin_client.post(f"/admin/recommender_app/push/{new.push.pk}/delete/", {"post": "yes"})
    assert first_tip().url != "/new/"


@pytest.mark.parametrize("term", ["/café/", "https://example.org/caf%C3%A9/?utm_source=x"])
def test_search_by_address(admin_client, learn, term):
    learn(["/café/", "/a/"])
    assert admin_client.get(PAGES, {"q": term}).context["cl"].result_count == 1


def test_push_with_the_default_strength_from_the_pages_own_form(admin_client, new):
    form = {"push-TOTAL_FORMS": 1, "push-INITIAL_FORMS": 0, "push-0-strength": 3}
    admin_client.post(f"{PAGES}{new.pk}/change/", form)
    assert first_tip().url == "/new/"


def test_withdrawal_beats_a_push(admin_client, new):
    act(admin_client, "push", new)
    act(admin_client, "withdraw", new)
    assert first_tip().url != "/new/"
    act(admin_client, "restore", new)
    assert first_tip().url == "/new/"


def test_staff_who_may_only_view_cannot_push(client, django_user_model, new):
    viewer = django_user_model.objects.create(username="viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_page"))
    client.force_login(viewer)
    assert act(client, "push", new).status_code == 200
    assert not Push.objects.exists()


@pytest.mark.parametrize("screen", ["page/", "page/{}/change/", "push/", "push/add/", "fault/"])
def test_screens_open_and_keep_titles_as_text(admin_client, new, screen):
    Push.objects.create(page=new)
    response = admin_client.get("/admin/recommender_app/" + screen.format(new.pk))
    assert response.status_code == 200
    assert "<script>Brand" not in response.text
