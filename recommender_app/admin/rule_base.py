"""What the forms of all rules about a page share."""

from collections.abc import Iterator
from datetime import time
from typing import Any

from django import forms
from django.contrib import messages
from django.db import models
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext

from recommender_app.admin.base import Section
from recommender_app.models import Page
from recommender_app.reports.pages import PageFacts


class DayOrMoment(forms.SplitDateTimeField):
    def compress(self, data_list: Any) -> Any:
        day, clock = data_list or (None, None)
        return super().compress((day, clock or time()) if day else data_list)


class RuleAdmin(Section):
    formfield_overrides = {models.DateTimeField: {"form_class": DayOrMoment}}

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        """Django would put any text of the address in any field, and fail on it."""
        page = request.GET.get("page", "")
        return {"page": page} if page.isdecimal() and len(page) < 10 else {}

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        for warning in self.warnings(obj):
            self.message_user(request, warning, messages.WARNING)
        super().save_model(request, obj, form, change)

    def warnings(self, rule: Any) -> Iterator[str]:
        """Why the rule does nothing for now."""
        tip: Page | None = getattr(rule, "target", None) or getattr(rule, "page", None)
        if tip and (reason := PageFacts().left_out(tip)):
            yield gettext("The page is not a tip for now: %s.") % reason
        if getattr(rule, "ends", None) and rule.ends <= timezone.now():
            yield gettext("Its end has passed, so it is not active.")
