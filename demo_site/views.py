from itertools import chain

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.cache import cache_page, never_cache

from demo_site.current import current_site
from demo_site.environment import FOLDER
from demo_site.pages import Page, read_content
from demo_site.search import search
from recommender_app import suggest


def show_page(request: HttpRequest, page: Page) -> HttpResponse:
    view = cache_page(page.cache_seconds)(_render_page) if page.cache_seconds else _render_page
    return view(request, page)


def _render_page(request: HttpRequest, page: Page) -> HttpResponse:
    # The box's heading follows the active language.
    with translation.override(page.language):
        return render(request, "page.html", {"page": page, "links": current_site().find(page.links)})


def search_results(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    found = search(current_site(), query)
    suggest(request, [page.url for page in found])
    return render(request, "search.html", {"query": query, "links": found})


@never_cache
def self_test(request: HttpRequest) -> HttpResponse:
    if FOLDER:
        raise Http404
    questions, concerns = read_content("questions"), read_content("concerns")
    yes = [name for name in questions if name in request.POST]
    # The first article of every concern, then the second of each, and so on.
    urls = list(dict.fromkeys(chain.from_iterable(zip(*(concerns[name] for name in yes), strict=False))))
    suggest(request, urls)
    return render(request, "self_test.html", {"questions": questions, "links": current_site().find(urls[:3])})


@never_cache
@login_required
def dossier(request: HttpRequest) -> HttpResponse:
    return render(request, "dossier.html")


def robots(request: HttpRequest) -> HttpResponse:
    return render(request, "robots.txt", content_type="text/plain")
