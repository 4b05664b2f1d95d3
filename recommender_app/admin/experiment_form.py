"""The form that starts an experiment."""

from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.strategies import objection_to, objection_to_serving, offered_names
from recommender_app.engine.strategies import BUILT_IN
from recommender_app.models import State
from recommender_app.models.comparisons import NO_BOX
from recommender_app.reports.experiment_answers import LETTERS
from recommender_app.store.strategies import options_of
from recommender_app.store.strategy_words import OPTION_WORDS, strategy_words


class ArmsForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean(self) -> None:
        if State.read().experiment_id:
            raise forms.ValidationError(gettext("Another experiment is running. Stop that first."))
        self.instance.arms = [
            self._arm(letter) for letter in LETTERS if self.cleaned_data.get(f"arm_{letter}")
        ]
        if len(self.instance.arms) < 2:
            raise forms.ValidationError(gettext("An experiment needs two or more groups."))
        if set(self.instance.arms) == {NO_BOX}:
            raise forms.ValidationError(gettext("At least one group needs a box."))

    def _arm(self, letter: str) -> str:
        name, options = self.cleaned_data[f"arm_{letter}"], self.cleaned_data.get(f"options_{letter}")
        if name == NO_BOX:
            return NO_BOX
        arm = f"{name}:{options}" if options else name
        if objection := objection_to_serving(arm):
            self.add_error(
                f"options_{letter}" if options and objection_to(arm) else f"arm_{letter}", objection
            )
        return str(arm)


def _choices() -> list[tuple[str, str]]:
    return [("", "—"), *((name, strategy_words(name).name) for name in [*offered_names(), NO_BOX])]


def _fields() -> dict[str, forms.Field]:
    fields: dict[str, forms.Field] = {}
    for letter in LETTERS:
        group = format_lazy(_("Group {}"), letter)
        example = forms.TextInput({"placeholder": "selection=greedy, delta_other=0.5", "class": "vTextField"})
        fields[f"arm_{letter}"] = forms.ChoiceField(label=group, choices=_choices, required=False)
        fields[f"options_{letter}"] = forms.CharField(
            label=format_lazy(_("Settings for {}"), letter), required=False, max_length=500, widget=example
        )
    return fields


def _explained_strategies() -> SafeString:
    words = map(strategy_words, [*offered_names(), NO_BOX])
    return format_html_join("", "<p><strong>{}</strong>: {}</p>", words)


def _explained_options() -> SafeString:
    def explained(name: str) -> SafeString:
        words = ((option, OPTION_WORDS[option]) for option in options_of(name))
        lines = format_html_join("", "<br><code>{}</code>: {}", words)
        return format_html("<strong>{}</strong>{}", strategy_words(name).name, lines)

    return format_html_join("", "<p>{}</p>", ([explained(name)] for name in BUILT_IN if options_of(name)))


ExperimentForm = type("ExperimentForm", (ArmsForm,), _fields())


def fieldsets(has_options: bool) -> list[Any]:
    """The options are folded away, unless some are filled in."""
    return [
        (None, {"fields": ["name", *(f"arm_{letter}" for letter in LETTERS)]}),
        (gettext("What the strategies do"), {"fields": [], "description": _explained_strategies()}),
        (
            gettext("Settings for experts"),
            {
                "fields": [f"options_{letter}" for letter in LETTERS],
                "description": _explained_options(),
                "classes": [] if has_options else ["collapse"],
            },
        ),
    ]
