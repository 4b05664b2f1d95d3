from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.cache import cache_page, never_cache

from demo_site.current import current_site
from demo_site.pages import Page
from demo_site.search import search


def show_page(request: HttpRequest, page: Page) -> HttpResponse:
    view = cache_page(page.cache_seconds)(_render_page) if page.cache_seconds else _render_page
    return view(request, page)


def _render_page(request: HttpRequest, page: Page) -> HttpResponse:
    # The box's heading follows the active language.
    with translation.override(page.language):
        return render(request, "page.html", {"page": page, "links": current_site().find(page.links)})


def search_results(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    return render(request, "search.html", {"query": query, "links": search(current_site(), query)})


@never_cache
@login_required
def dossier(request: HttpRequest) -> HttpResponse:
    return render(request, "dossier.html")


def robots(request: HttpRequest) -> HttpResponse:
    return render(request, "robots.txt", content_type="text/plain")
