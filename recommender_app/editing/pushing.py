"""A push is asked for as a share of boxes. Replaying recent sessions finds the strength for it."""

from functools import cached_property
from typing import Any

from django import forms
from django.utils.formats import number_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from recommender_app.editing.rule_form import DatedForm
from recommender_app.engine.evaluation.forecast import Forecast
from recommender_app.models import Page, Push
from recommender_app.models.rules import STRONGEST_PUSH, WEAKEST_PUSH
from recommender_app.reports import obstacles
from recommender_app.reports.pages import NAMING, PageFacts
from recommender_app.reports.pushes import forecaster

USUAL_SHARE = 10
NEAR_ENOUGH = 0.2  # of the share that was asked for


class Wish(forms.Form):
    """The part of a push that its forecast depends on."""

    page = forms.ModelChoiceField(Page.objects.only(*NAMING))
    share = forms.FloatField(
        label=_("Share of boxes (%)"),
        required=False,
        min_value=0.1,
        max_value=100,
        help_text=_("With 20, about one box in five shows this page."),
    )
    by_hand = forms.FloatField(
        label=_("Extra initial interest"),
        required=False,
        min_value=WEAKEST_PUSH,
        max_value=STRONGEST_PUSH,
        help_text=_("Leave it empty to have it worked out. A number here overrules the share."),
    )

    @cached_property
    def facts(self) -> PageFacts:
        return PageFacts()

    @property
    def asked(self) -> float | None:
        share = self.cleaned_data["share"]
        return share / 100 if share and not self.cleaned_data["by_hand"] else None

    @cached_property
    def forecast(self) -> Forecast | None:
        """This takes seconds."""
        if not self.is_valid() or self.facts.left_out(page := self.cleaned_data["page"]):
            return None
        by_hand = self.cleaned_data["by_hand"]
        if not (self.asked or by_hand) or not (forecasts := forecaster(self.facts.snapshot, page.pk)):
            return None
        return (
            forecasts.for_share(self.asked, WEAKEST_PUSH, STRONGEST_PUSH)
            if self.asked
            else forecasts.at(by_hand)
        )

    @property
    def is_hopeless(self) -> bool:
        return not self.forecast or not self.forecast.share

    def obstacle(self) -> str:
        if not self.is_valid():
            return ""
        page, forecast = self.cleaned_data["page"], self.forecast
        if not forecast:
            return obstacles.to_showing(self.facts, page)
        if not forecast.share:
            return self.facts.limit_on(page) or gettext("This push would put the page in hardly any box.")
        if not self.asked or abs(forecast.share - self.asked) <= self.asked * NEAR_ENOUGH:
            return ""
        closest = number_format(round(forecast.share * 100, 1))
        if self.asked < forecast.share_without:
            words = gettext("The page is in %(share)s%% of the boxes without a push. Ask for more than that.")
            return words % {"share": closest}
        words = gettext("No push gives that share. The closest is %(share)s%% of the boxes.")
        return f"{words % {'share': closest}} {self.facts.limit_on(page)}".strip()


class PushForm(DatedForm):
    share, by_hand = Wish.base_fields["share"], Wish.base_fields["by_hand"]
    known_wish: Wish | None = None  # for a door that has made the forecast ahead of its transaction

    class Meta:
        model = Push
        fields = ["page", "share", "ends", "starts", "by_hand", "anyway"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        asked = self.instance.asked if self.instance.pk else USUAL_SHARE / 100
        self.initial["share"] = asked and float(f"{asked * 100:.6g}")
        if self.instance.pk and "page" in self.fields:
            self.fields["page"].widget = forms.HiddenInput()

    def clean_page(self) -> Page:
        """A push stays with its page, to which its results belong."""
        page: Page = self.instance.page if self.instance.pk else self.cleaned_data["page"]
        return page

    def obstacle(self) -> str:
        push, share, by_hand = self.instance, self.cleaned_data["share"], self.cleaned_data["by_hand"]
        if push.pk and not by_hand and share in (None, self.initial["share"]):
            return obstacles.to_showing(self.facts, push.page) or self.facts.limit_on(push.page)
        if not share and not by_hand:
            raise forms.ValidationError({"share": self.fields["share"].error_messages["required"]})
        wish = self.known_wish or Wish(self.data)
        if not wish.is_valid() or (wish.asked and wish.is_hopeless):  # there is no strength to save
            raise forms.ValidationError(wish.obstacle())
        push.asked, push.forecast = wish.asked, wish.forecast and wish.forecast.share
        push.strength = wish.forecast.strength if wish.forecast else by_hand
        return wish.obstacle()
