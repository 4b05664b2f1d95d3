from django.apps import apps
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import include, path, re_path
from django.utils.safestring import mark_safe
from rest_framework.decorators import api_view, authentication_classes, renderer_classes
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response

TEXT = mark_safe("<p>A paragraph of forty characters.</p>\n" * 1000)


def page(request: HttpRequest) -> HttpResponse:
    return render(request, "plain.html" if "HTTP_X_PLAIN" in request.META else "boxed.html", {"text": TEXT})


@api_view(["GET", "POST"])
@authentication_classes([])
@renderer_classes([JSONRenderer])
def empty_drf_view(request: object) -> Response:
    return Response({})


ours = [path("recommender/", include("recommender_app.urls"))] if apps.is_installed("recommender_app") else []
urlpatterns = [*ours, path("empty/", empty_drf_view), re_path("", page)]
