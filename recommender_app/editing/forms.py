"""The forms for a pin, a block, a related page and a page's own choices."""

from django import forms
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from recommender_app.editing.rule_form import EVERYWHERE, DatedForm, PatternForm, RuleForm
from recommender_app.models import Block, Pin, Related
from recommender_app.reports import obstacles
from recommender_app.reports.pages import find_pages
from recommender_app.reports.sections import size_of


class PinForm(DatedForm, PatternForm):
    first_choice = (EVERYWHERE, _("The whole site"))

    class Meta:
        model = Pin
        fields = ["page", "section", "pattern", "starts", "ends", "anyway"]

    def obstacle(self) -> str:
        page, pattern = self.cleaned_data["page"], self.cleaned_data["pattern"]
        return PatternForm.obstacle(self) or obstacles.to_pin(self.facts, page, pattern)

    def reach(self) -> str:
        page, pattern = self.cleaned_data["page"], self.cleaned_data["pattern"]
        size = size_of(self.facts.loaded, pattern)
        return ngettext(
            "The pin can show on %(shown)d of %(size)d page.",
            "The pin can show on %(shown)d of %(size)d pages.",
            size,
        ) % {"shown": obstacles.pinned_on(self.facts, page, pattern), "size": size}


class BlockForm(PatternForm):
    first_choice = ("", "---------")

    class Meta:
        model = Block
        fields = ["section", "pattern", "anyway"]

    def obstacle(self) -> str:
        pattern = self.cleaned_data["pattern"]
        is_known = any(block.pattern == pattern for block in self.facts.blocks)  # and is not stored again
        pages = [] if "*" in pattern or is_known else find_pages(pattern, 1)
        if pages and pages[0].path.rstrip("/") == pattern.rstrip("/") and self.facts.is_blocked(pages[0]):
            raise forms.ValidationError(gettext("This page is blocked already."))
        return super().obstacle()

    def reach(self) -> str:
        size = size_of(self.facts.loaded, self.cleaned_data["pattern"])
        return ngettext("This blocks %d page.", "This blocks %d pages.", size) % size


class RelatedForm(RuleForm):
    class Meta:
        model = Related
        fields = ["page", "target", "anyway"]

    def clean(self) -> None:
        pair = {name: self.cleaned_data.get(name) for name in ("page", "target")}
        if Related.objects.filter(**pair).exclude(pk=self.instance.pk).exists():
            self.add_error("target", _("You have chosen this related page already."))
        super().clean()

    def obstacle(self) -> str:
        page, target = self.cleaned_data["page"], self.cleaned_data["target"]
        return "" if page == target else obstacles.to_relating(self.facts, page, target)


class ChoicesForm(forms.Form):
    own_title = forms.CharField(
        label=_("Title in boxes"),
        required=False,
        max_length=300,
        help_text=_("Leave it empty to use the title of the page itself."),
    )
    may_be_tip = forms.NullBooleanField(
        label=_("May be a tip"),
        widget=forms.Select(choices=[("", _("Decide automatically")), (True, _("Yes")), (False, _("No"))]),
        help_text=_("Forms, baskets and the like are left out automatically. A push or pin overrules this."),
    )

    def clean_own_title(self) -> str:
        return " ".join(self.cleaned_data["own_title"].split())


def hint_for(form: PinForm | BlockForm) -> str:
    """What saving it would do, while the editor is still filling it in."""
    if form.has_error("pattern", "section"):
        choices = (label for _pattern, label in form.fields["section"].widget.choices)
        return gettext("When you save, you can choose between: %s.") % "; ".join(choices)
    errors = [str(error) for name, some in form.errors.items() if name != "page" for error in some]
    return " ".join(errors) if form.errors else form.reach()
