from django.urls import include, path
from rest_framework.decorators import api_view, authentication_classes, renderer_classes
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response


@api_view(["GET", "POST"])
@authentication_classes([])
@renderer_classes([JSONRenderer])
def empty_drf_view(request: object) -> Response:
    return Response({})


urlpatterns = [path("recommender/", include("recommender_app.urls")), path("empty/", empty_drf_view)]
