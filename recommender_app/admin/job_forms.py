from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from recommender_app.admin.strategies import offered_names
from recommender_app.catalogue.addresses import sites
from recommender_app.engine.model import MOST_TIPS
from recommender_app.store.strategy_words import strategy_words

LARGEST_UPLOAD = 2**30


class Files(forms.FileField):
    class Input(forms.FileInput):
        allow_multiple_selected = True

    widget = Input

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        files = [forms.FileField.clean(self, file) for file in data or [None]]
        if sum(file.size for file in files) > LARGEST_UPLOAD:
            raise forms.ValidationError(
                gettext("That is over 1 GB. Compress the logs with gzip, or upload fewer.")
            )
        return files


class ImportForm(forms.Form):
    logs = Files(
        label=_("Access logs or CSV files"),
        help_text=_("A CSV file needs the headers session, time and url. Save a workbook as CSV first."),
    )
    site = forms.ChoiceField(
        label=_("Site"),
        required=False,
        choices=lambda: [("", _("as the file shows")), *((name, name) for name in sites())],
    )
    log_format = forms.CharField(
        label=_("Log format"),
        required=False,
        help_text=_("Only if it is unusual: as in the server's configuration."),
    )
    date_order = forms.ChoiceField(
        label=_("Dates in a CSV"),
        required=False,
        choices=[("", _("as the file shows")), ("dmy", _("day first")), ("mdy", _("month first"))],
    )
    dry_run = forms.BooleanField(label=_("Only count, and store nothing"), required=False)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        if len(sites()) < 2:
            del self.fields["site"]


class EvaluateForm(forms.Form):
    strategies = forms.MultipleChoiceField(
        label=_("Strategies"),
        choices=lambda: [(name, strategy_words(name).name) for name in offered_names()],
        initial=offered_names,
        widget=forms.CheckboxSelectMultiple,
    )
    size = forms.IntegerField(label=_("Tips in a box"), initial=3, min_value=1, max_value=MOST_TIPS)
    share = forms.IntegerField(label=_("Visits to learn from (%)"), initial=75, min_value=1, max_value=99)
    sweep = forms.BooleanField(label=_("Also try variants of “Varied tips” (slow)"), required=False)

    def options(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        return {"sizes": [given.pop("size")], **given, "share": given["share"] / 100}
