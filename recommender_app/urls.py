from django.urls import include, path
from django.views.decorators.csrf import csrf_exempt

from recommender_app.api.embed import embed
from recommender_app.serving import script

app_name = "recommender_app"
urlpatterns = [
    # The middleware answers this path before any view is looked up.
    path("view/", csrf_exempt(script.answer), name="view"),
    path("embed.js", embed, name="embed"),
    path("api/v1/", include("recommender_app.api.urls")),
]
