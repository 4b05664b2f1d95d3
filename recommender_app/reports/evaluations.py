"""An offline test's result in plain words: what it found, and what to do."""

from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from recommender_app.engine.evaluation.standing import LEADING, Standing, standing
from recommender_app.store.strategy_words import strategy_words

USUAL_SIZE = 3
Row = dict[str, Any]


class Conclusion(NamedTuple):
    finding: str
    advice: str
    best: Row | None = None
    challenger: str = ""  # a strategy that is worth trying against the default


def conclusion(rows: list[Row], default: str) -> Conclusion:
    """Of a test with several box sizes, the size nearest to the usual one decides."""
    if not rows:
        advice = _("Import older logs, or try again when more visitors have come.")
        return Conclusion(_("There are too few visits to compare strategies."), advice)
    size = min((row["size"] for row in rows), key=lambda size: abs(size - USUAL_SIZE))
    best, *others = rows = [row for row in rows if row["size"] == size]
    if standing(best) not in LEADING:
        advice = _("Keep the default strategy, and test other strategies.")
        return Conclusion(_("No strategy in this test offered pages that visitors wanted."), advice)
    names = {"best": strategy_words(best["strategy"]).name, "default": strategy_words(default).name}
    if not others:
        advice = _("Test several strategies together to see which is best.")
        return Conclusion(_("Only “%(best)s” was tested.") % names, advice, best)
    finding = _("“%(best)s” did best.") % names
    current = next((standing(row) for row in rows if row["strategy"] == default), None)
    if current == Standing.BEST:
        return Conclusion(_("“%(default)s” did best.") % names, _("It is your default, so keep it."), best)
    if current == Standing.AS_GOOD:
        return Conclusion(
            finding, _("Your default, “%(default)s”, is about as good, so keep it.") % names, best
        )
    if current:
        advice = _("Your default, “%(default)s”, did worse. Try both on real visitors, or switch now.")
    else:
        advice = _("Your default, “%(default)s”, was not in this test. Try both on real visitors.")
    return Conclusion(finding, advice % names, best, best["strategy"])
