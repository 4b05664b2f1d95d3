"""What editors read where a strategy is named."""

from typing import NamedTuple

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from recommender_app.models.comparisons import NO_BOX

WORDS = {
    "blend": (
        _("Smart mix"),
        _("Learns from visits, text and links together which tips work on this site."),
    ),
    "exploratory": (
        _("Varied tips"),
        _("Offers pages on different subjects, and follows what the visitor chooses."),
    ),
    "clusters": (
        _("Typical paths"),
        _("Offers the next page of the path that similar visitors took."),
    ),
    "manual": (
        _("Editors' choice"),
        _("Shows only related pages that editors chose, and pages that the site itself suggests."),
    ),
    "popular": (_("Most read"), _("Offers the pages that are read most on the whole site.")),
    "similar": (_("Similar text"), _("Offers the pages whose text is most like that of the current page.")),
    NO_BOX: (_("No box"), _("Visitors get no tips, which shows what the box itself adds.")),
}


class StrategyWords(NamedTuple):
    name: str
    explanation: str


def strategy_words(strategy: str) -> StrategyWords:
    """In the active language. Options stay in the name, since they tell variants apart."""
    base, _colon, listed = strategy.partition(":")
    own = base.rpartition(".")[2], gettext("A strategy that was programmed for this site.")
    name, explanation = map(str, WORDS.get(base, own))
    if options := ", ".join(filter(None, map(str.strip, listed.split(",")))):
        variant = gettext("This variant has settings of its own.")
        return StrategyWords(f"{name} ({options})", f"{explanation} {variant}")
    return StrategyWords(name, explanation)
