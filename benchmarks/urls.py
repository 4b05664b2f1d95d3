from django.apps import apps
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import include, path, re_path
from django.utils.safestring import mark_safe

TEXT = mark_safe("<p>A paragraph of forty characters.</p>\n" * 1000)


def page(request: HttpRequest) -> HttpResponse:
    return render(request, f"{request.META.get('HTTP_X_TEMPLATE', 'boxed')}.html", {"text": TEXT})


ours = [path("", include("benchmarks.app_urls"))] if apps.is_installed("recommender_app") else []
urlpatterns = [*ours, re_path("", page)]
