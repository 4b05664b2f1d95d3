from django.contrib import admin
from django.contrib.auth.views import LoginView, LogoutView
from django.contrib.sitemaps import Sitemap
from django.contrib.sitemaps.views import sitemap
from django.contrib.staticfiles.views import serve
from django.urls import include, path, register_converter

from demo_site import views
from demo_site.current import current_site
from demo_site.pages import Page


class PageConverter:
    """Matches only real pages: a catch-all would stop Django from appending a missing slash."""

    regex = ".*"

    def to_python(self, value: str) -> Page:
        if page := current_site().pages.get(f"/{value}"):
            return page
        raise ValueError(value)

    def to_url(self, value: str) -> str:
        return value


class PageSitemap(Sitemap):  # type: ignore[type-arg]  # generic only in the stubs
    def items(self) -> list[Page]:
        return list(current_site().pages.values())

    def location(self, item: Page) -> str:
        return item.url


register_converter(PageConverter, "page")

urlpatterns = [
    path("admin/", admin.site.urls),
    path("recommender/", include("recommender_app.urls")),
    path("zoeken/", views.search_results, name="search"),
    path("test-uzelf/", views.self_test, name="self_test"),
    path("leden/dossier/", views.dossier, name="dossier"),
    path("leden/inloggen/", LoginView.as_view(), name="login"),
    path("leden/uitloggen/", LogoutView.as_view(), name="logout"),
    path("robots.txt", views.robots),
    path("sitemap.xml", sitemap, {"sitemaps": {"pages": PageSitemap}}, name="sitemap"),
    # The demo has no web server in front of it, and DEBUG would hide its 404 page.
    path("static/<path:path>", serve, {"insecure": True}),
    path("<page:page>", views.show_page),
]
