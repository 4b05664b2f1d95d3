"""What the forms for all rules share."""

from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from recommender_app.catalogue import patterns
from recommender_app.catalogue.addresses import readable
from recommender_app.editing import dates
from recommender_app.reports.pages import PageFacts
from recommender_app.reports.sections import largest_sections, section_below, size_of

# Forms are generic only to a type checker.
if TYPE_CHECKING:
    ModelForm = forms.ModelForm[Any]
else:
    ModelForm = forms.ModelForm
EVERYWHERE = "*"
LONGEST_PATTERN = 500


class RuleForm(ModelForm):
    """A rule that would do nothing is saved only after the editor has been told, and insists."""

    anyway = forms.BooleanField(label=_("Save it anyway"), required=False, widget=forms.HiddenInput)

    @cached_property
    def facts(self) -> PageFacts:
        return PageFacts()

    def obstacle(self) -> str:
        raise NotImplementedError

    def clean(self) -> None:
        if not self.errors and (obstacle := self.obstacle()):
            self.fields["anyway"].widget = forms.CheckboxInput()
            if not self.cleaned_data["anyway"]:
                raise forms.ValidationError(obstacle)


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    default_validators = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2199, 12, 30))]


class DatedForm(RuleForm):
    """A day that is left as it is keeps its time of day, which the API may have set."""

    starts = DayField(label=_("First day"), required=False, help_text=_("Leave it empty to start now."))
    ends = DayField(
        label=_("Last day"), required=False, help_text=_("This day is included. Leave it empty for no end.")
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        starts, ends = self.instance.starts, self.instance.ends
        self.initial = {**self.initial, "starts": starts and dates.day_at(starts)}
        self.initial["ends"] = ends and dates.last_day(ends)

    def clean_starts(self) -> datetime | None:
        day = self.cleaned_data["starts"]
        moment: datetime | None = self.instance.starts
        return moment if day == self.initial["starts"] else day and dates.start_of(day)

    def clean_ends(self) -> datetime | None:
        day, now = self.cleaned_data["ends"], timezone.now()
        if not day:
            return None
        if day < dates.day_at(now):
            raise forms.ValidationError(gettext("That day has passed. Choose today or a later day."))
        is_kept = day == self.initial["ends"] and not self.instance.has_ended(now)
        return self.instance.ends if is_kept else dates.start_of(day + dates.ONE_DAY)


class OfferedField(forms.ChoiceField):
    def valid_value(self, value: str) -> bool:
        """A rebuild may have changed the offer since the form was opened. The form checks the pattern."""
        return True


class PatternForm(RuleForm):
    """Takes a section from a list, or an address. The address of a section gets a question back."""

    first_choice: tuple[str, Any]

    section = OfferedField(label=_("Part of the site"), required=False)
    pattern = forms.CharField(
        label=_("Or an address"),
        required=False,
        max_length=LONGEST_PATTERN,
        help_text=_("Paste the address of a page or a section. A * stands for anything, as in *.pdf."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        stored = [self.instance.pattern] if self.instance.pk else []
        self.initial = {**self.initial, "pattern": "", "section": next(iter(stored), self.first_choice[0])}
        chosen = filter(None, [self.data.get("section", "")[:LONGEST_PATTERN]])
        offered = dict.fromkeys([*stored, *largest_sections(self.facts.loaded), *chosen])
        self._offer([one for one in offered if one != self.first_choice[0]], self.first_choice)

    def clean_section(self) -> str:
        return self._tidy(self.cleaned_data["section"])

    def clean_pattern(self) -> str:
        typed, chosen = self._tidy(self.cleaned_data["pattern"]), self.cleaned_data.get("section", "")
        if not typed and not chosen:
            raise forms.ValidationError(gettext("Choose a part of the site, or paste an address."))
        if not typed or not (section := section_below(self.facts.loaded, typed)):
            return typed or chosen
        if chosen in (typed, section):
            return str(chosen)
        self._offer([section, typed])
        self.fields["section"].widget = forms.RadioSelect(choices=self.fields["section"].widget.choices)
        raise forms.ValidationError(
            gettext("There are more pages under this address. Choose the whole section or only this page."),
            code="section",
        )

    def obstacle(self) -> str:
        if size_of(self.facts.loaded, self.cleaned_data["pattern"]):
            return ""
        return gettext("No page has such an address at the moment.")

    def _tidy(self, typed: str) -> str:
        try:
            return typed and patterns.tidy(typed)
        except ValueError:
            raise forms.ValidationError(
                gettext("Start with / or *, or paste the full address of one of your pages.")
            ) from None

    def _offer(self, offered: list[str], *first: tuple[str, Any]) -> None:
        field: Any = self.fields["section"]
        field.choices = [*first, *((one, self._label(one)) for one in offered)]

    def _label(self, pattern: str) -> str:
        size = size_of(self.facts.loaded, pattern)
        label = ngettext("%(place)s (%(size)d page)", "%(place)s (%(size)d pages)", size)
        return label % {"place": place_name(pattern), "size": size}


def place_name(pattern: str) -> str:
    if pattern == EVERYWHERE:
        return gettext("The whole site")
    if "*" not in pattern:
        return gettext("Only %s") % readable(pattern)
    if pattern.endswith("/*") and pattern.count("*") == 1:
        return gettext("Everything under %s") % readable(pattern[:-1])
    return readable(pattern)
