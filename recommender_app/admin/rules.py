"""Pins, blocks and related pages."""

from collections.abc import Iterator

from django import forms
from django.contrib import admin
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.rule_base import RuleAdmin
from recommender_app.catalogue import patterns
from recommender_app.models import Block, Pin, Related
from recommender_app.reports.pages import PageFacts
from recommender_app.serving.recommend import current_snapshot


class PatternForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean_pattern(self) -> str:
        try:
            return patterns.tidy(self.cleaned_data["pattern"])
        except ValueError:
            raise forms.ValidationError(
                gettext("Start with / or *, or paste the full address of one of your pages.")
            ) from None


class PatternAdmin(RuleAdmin):
    form = PatternForm

    def warnings(self, rule: Block | Pin) -> Iterator[str]:
        yield from super().warnings(rule)
        if self.matches(rule) == 0:
            yield gettext("No page in the model has such an address yet.")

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


class RelatedAdmin(RuleAdmin):
    introduction = _("Pages that belong together. The manual strategy shows these, and blend favours them.")
    list_display = ["page", "target"]
    list_select_related = ["page", "target"]
    autocomplete_fields = ["page", "target"]
    search_fields = ["page__title", "page__path", "target__title", "target__path"]

    def warnings(self, rule: Related) -> Iterator[str]:
        yield from super().warnings(rule)
        if PageFacts().is_linked(rule.page, rule.target):
            yield gettext("The page already links there, so the box leaves it out.")
