from django.http import HttpResponse
from django.template import engines
from django.urls import include, path

from tests.helpers import Visitor, live_views

PAGE = "{{ recommendation_box(count=2, heading='<i>'|safe) }}"
urlpatterns = [
    path("recommender/", include("recommender_app.urls")),
    path(
        "<name>/", lambda request, name: HttpResponse(engines["jinja2"].from_string(PAGE).render({}, request))
    ),
]


def test_project_with_only_jinja2(sync, delivery, settings):
    options = {"extensions": ["recommender_app.jinja.RecommenderExtension"]}
    settings.TEMPLATES = [{"BACKEND": "django.template.backends.jinja2.Jinja2", "OPTIONS": options}]
    settings.ROOT_URLCONF = __name__
    visitor = Visitor()
    assert (visitor.open("/a/"), visitor.open("/h/")) == (["/b/", "/c/"], ["/b/", "/c/"])
    assert "<h2>&lt;i&gt;</h2>" in visitor.response.text
    sync()
    assert len(live_views()) == 2
