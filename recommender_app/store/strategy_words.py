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
OPTION_WORDS = {
    "delta": _("How many pages a visitor reads before tips start: a whole number from 0 to 4."),
    "delta_other": _("How much a page counts that was no tip: 0 or more."),
    "delta_recommended": _("How much a tip counts that was passed over: 0 or more."),
    "delta_selected": _("How much a tip counts that was chosen: 0 or more."),
    "initial": _("Which pages start ahead: popular (the most read) or uniform (none)."),
    "distance": _("What makes pages alike: usage (read together) or text."),
    "selection": _(
        "How tips are picked: spread (varied), greedy (likeliest) or epsilon-greedy (some by lot)."
    ),
    "epsilon": _("The share of tips that epsilon-greedy draws by lot: at least 0 and at most 1."),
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
