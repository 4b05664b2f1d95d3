from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst

from recommender_app.admin.places import places_for
from recommender_app.models import Overview

# The admin's classes are generic only to a type checker.
if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
else:
    ModelAdmin = admin.ModelAdmin


def may(request: HttpRequest, permission: str) -> bool:
    return bool(request.user.has_perm(f"recommender_app.{permission}"))


class Section(ModelAdmin):
    """A part of the dashboard, with tabs to the others."""

    change_list_template = "admin/recommender_app/list.html"
    change_form_template = "admin/recommender_app/form.html"
    introduction: Any = ""

    class Media:
        css = {"all": ["recommender_app/admin/dashboard.css"]}

    def url(self, name: str, *arguments: object) -> str:
        return reverse(f"admin:recommender_app_{name}", args=arguments, current_app=self.admin_site.name)

    def route(
        self, pattern: str, view: Callable[..., HttpResponse], permission: str, method: str = "POST"
    ) -> URLPattern:
        """A view of our own. Its URL is named after the model and the function."""

        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if not any(may(request, one) for one in permission.split(" or ")):
                raise PermissionDenied
            return (
                view(request, **arguments) if request.method == method else HttpResponseNotAllowed([method])
            )

        name = f"recommender_app_{self.opts.model_name}_{view.__name__}"
        return path(pattern, self.admin_site.admin_view(guarded), name=name)

    def frame(self, request: HttpRequest) -> dict[str, Any]:
        places = places_for(request, self.admin_site)
        tabs = ((place, tab) for place in places for tab in place.tabs)
        place, tab = next((one for one in tabs if one[1].model_name == self.opts.model_name), (None, None))
        return {
            "places": places,
            "current_place": place,
            "current_tab": tab,
            "introduction": self.introduction,
        }

    def show(self, request: HttpRequest, template: str, **context: Any) -> TemplateResponse:
        request.current_app = self.admin_site.name
        title = capfirst(self.opts.verbose_name_plural)
        shared = (
            self.admin_site.each_context(request) | self.frame(request) | {"opts": self.opts, "title": title}
        )
        return TemplateResponse(request, f"admin/recommender_app/{template}.html", shared | context)

    def back(self, name: str = "") -> HttpResponseRedirect:
        return HttpResponseRedirect(self.url(name or f"{self.opts.model_name}_changelist"))

    def log_setting(self, request: HttpRequest, message: str) -> None:
        self.log_change(request, Overview(pk=1), message)
        self.message_user(request, message)

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        title = {"title": capfirst(self.opts.verbose_name_plural)}
        return super().changelist_view(request, self.frame(request) | title | (extra_context or {}))

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        return super().render_change_form(request, context | self.frame(request), *args, **kwargs)


class Screen(Section):
    """A section that is one page of our own, with no rows to add or delete."""

    def screen(self, request: HttpRequest) -> HttpResponse:
        raise NotImplementedError

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        return self.screen(request)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self.back()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False
