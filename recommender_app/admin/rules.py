"""Pins, blocks and related pages."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.base import Section
from recommender_app.catalogue import patterns
from recommender_app.models import Block, Pin
from recommender_app.serving.tips import current_snapshot


class PatternForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean_pattern(self) -> str:
        try:
            return patterns.tidy(self.cleaned_data["pattern"])
        except ValueError:
            raise forms.ValidationError(
                gettext("Start with / or *, or paste a page's full address.")
            ) from None


class PatternAdmin(Section):
    form = PatternForm

    def save_model(self, request: HttpRequest, obj: Block | Pin, form: Any, change: bool) -> None:
        if self.matches(obj) == 0:
            self.message_user(
                request, gettext("No page in the model has such an address yet."), messages.WARNING
            )
        super().save_model(request, obj, form, change)

    @admin.display(description=_("matching pages"))
    def matches(self, rule: Block | Pin) -> int | None:
        loaded = (snapshot := current_snapshot()) and snapshot.loaded
        return int(loaded.matching(rule.pattern).sum()) if loaded else None


class PinAdmin(PatternAdmin):
    introduction = _(
        "A pinned page comes first in the box, unless the visitor has seen it or the page links to it."
    )
    fields = ["page", "pattern", "starts", "ends"]
    list_display = ["page", "pattern", "matches", "starts", "ends", "is_active"]
    list_select_related = ["page"]
    autocomplete_fields = ["page"]

    @admin.display(description=_("active"), boolean=True)
    def is_active(self, pin: Pin) -> bool:
        return pin.is_active(timezone.now())


class BlockAdmin(PatternAdmin):
    introduction = _(
        "Pages with these addresses are never tips. Single pages can also be blocked under Pages."
    )
    list_display = ["pattern", "matches"]


class RelatedAdmin(Section):
    introduction = _("Pages that belong together. The manual strategy shows these, and blend favours them.")
    list_display = ["page", "target"]
    list_select_related = ["page", "target"]
    autocomplete_fields = ["page", "target"]
    search_fields = ["page__title", "page__path", "target__title", "target__path"]
