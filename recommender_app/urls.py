from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from recommender_app.serving import script

app_name = "recommender_app"
urlpatterns = [
    # The middleware answers this path before any view is looked up.
    path("view/", csrf_exempt(script.answer), name="view"),
]
