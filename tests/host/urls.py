"""A small site that has the app installed, with one view for each way of serving a page."""

import os
from io import BytesIO

from django.conf import settings
from django.contrib import admin
from django.contrib.auth import get_user_model, login
from django.contrib.auth.decorators import login_required
from django.contrib.staticfiles.views import serve
from django.db import connection
from django.http import FileResponse, Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.urls import include, path
from django.views.decorators.cache import cache_page
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.gzip import gzip_page

from recommender_app import suggest

# From most to least popular.
LETTERS = [f"/{letter}/" for letter in "abcdefgh"]
PAGES = [*LETTERS, "/", "/cached/", "/fragment/", "/gzip/", "/length/", "/async/", "/flat/", "/caf%C3%A9/"]


def page(request, name="home", **context):
    if "page" in request.GET or (getattr(settings, "GONE", None) and (settings.GONE / name).exists()):
        raise Http404
    return render(request, "page.html", {"title": f"Page {name}", "text": f"About {name}. " * 30, **context})


def with_length(request):
    response = page(request, "length")
    response["Content-Length"] = len(response.content)
    return response


async def asynchronous(request):
    return page(request, "async")


def sign_in(request):
    login(request, get_user_model().objects.get_or_create(username="member")[0])
    return HttpResponse("Welcome")


def failing(request):
    get_user_model().objects.create(username="rolled back")
    page(request, "a")
    raise RuntimeError("The host's own fault")


@csrf_exempt
def search(request):
    suggest(request, request.GET.getlist("found"))
    return page(request, "search", fragment="fragment" in request.GET)


def echo(request, value):
    with connection.cursor() as cursor:
        cursor.execute("select %s", [value])
        return HttpResponse(cursor.fetchone()[0])


def sitemap(request):
    urls = "".join(f"<url><loc>https://example.com{path}</loc></url>" for path in PAGES)
    return HttpResponse(f"<urlset>{urls}</urlset>", content_type="application/xml")


urlpatterns = [
    path("", page, name="home"),
    *(path(url[1:], page, {"name": url.strip("/")}) for url in [*LETTERS, "/café/"]),
    path("cached/", cache_page(600)(page), {"name": "cached"}),
    path("fragment/", page, {"name": "fragment", "fragment": True}),
    path("gzip/", gzip_page(page), {"name": "gzip"}),
    path("length/", with_length),
    path("async/", asynchronous),
    path("leden/dossier/", login_required(page), {"name": "secret dossier"}),
    path("reset/<user>/<name>/", lambda request, user, name: page(request, name)),
    path("bestelling/<name>/", page),
    path("preview/<name>/", page),
    path("search/", search),
    path("sign-in/", sign_in),
    path("login/", lambda request: HttpResponse('<form><input type="password"></form>')),
    path("echo/<value>/", echo),
    path("pid/", lambda request: HttpResponse(str(os.getpid()))),
    path("failing/", failing),
    path("plain/", lambda request: HttpResponse("<p>No tag here</p>", headers={"ETag": '"plain"'})),
    path("stream/", lambda request: StreamingHttpResponse(iter([b"<p>one", b" two</p>"]))),
    path("file/", lambda request: FileResponse(BytesIO(b"<p>file</p>"), content_type="text/html")),
    path("sitemap.xml", sitemap),
    path("static/<path:path>", serve, {"insecure": True}),
    path("admin/", admin.site.urls),
    path("recommender/", include("recommender_app.urls")),
]
