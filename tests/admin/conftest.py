import pytest
from django.contrib.auth.models import Permission

from recommender_app.models import Page
from tests.helpers import RANKED_SESSIONS
from tests.host.urls import LETTERS

ADMIN = "/admin/recommender_app/"
HOSTILE = "=1+1 <script>Brand new</script>"


@pytest.fixture
def new(learn):
    """A page that nobody has visited, on a site with a model."""
    learn([*LETTERS, {"url": "/new/", "title": HOSTILE}], RANKED_SESSIONS)
    return Page.objects.get(path="/new/")


@pytest.fixture
def staff_who_may(client, django_user_model):
    def sign_in(*permissions):
        user = django_user_model.objects.create(
            username="-".join(["staff", *permissions])[:150], is_staff=True
        )
        user.user_permissions.set([Permission.objects.get(codename=name) for name in permissions])
        client.force_login(user)
        return client

    return sign_in


def id_of(path):
    return Page.objects.get(path=path).pk


def screen_of(path):
    return f"{ADMIN}page/{id_of(path)}/change/"


def press(client, path, button, **form):
    """A button on the screen of a page."""
    return client.post(screen_of(path), {"do": button, **form}, follow=True)


def add(client, rule, **form):
    return client.post(f"{ADMIN}{rule}/add/", form, follow=True)
