"""Why a rule would do nothing, in a sentence for the editor. Each function gives "" if it would work."""

from dataclasses import replace

from django.utils.translation import gettext as _

from recommender_app.engine.model import NOWHERE
from recommender_app.engine.strategies.manual import Manual
from recommender_app.models import Page
from recommender_app.reports.boxes import box_on
from recommender_app.reports.pages import PageFacts
from recommender_app.store.strategies import strategy_named


def to_showing(facts: PageFacts, page: Page) -> str:
    if reason := facts.left_out(page):
        return _("“%(page)s” cannot be shown: %(reason)s.") % {"page": page.name, "reason": reason}
    return ""


def to_pin(facts: PageFacts, page: Page, pattern: str) -> str:
    if obstacle := to_showing(facts, page):
        return obstacle
    if pinned_on(facts, page, pattern):
        return ""
    return _("It would never show there: each of those pages links to it already, or is in another language.")


def pinned_on(facts: PageFacts, page: Page, pattern: str) -> int:
    """On how many pages such a pin can show."""
    if not facts.loaded or facts.left_out(page):
        return 0
    return int((facts.loaded.matching(pattern) & facts.unlinked_from(facts.index(page))).sum())


def to_relating(facts: PageFacts, page: Page, target: Page) -> str:
    if obstacle := to_showing(facts, target):
        return obstacle
    source, tip = facts.index(page), facts.index(target)
    if not facts.snapshot or not facts.loaded or source == NOWHERE:
        return _("“%s” has no box at the moment.") % page.name
    pages, rules = facts.loaded.model.pages, facts.snapshot.rules
    unfit = (pages.unfit if rules.unfit is None else rules.unfit).copy()
    unfit[tip] = False
    related = {**rules.related, source: list(dict.fromkeys([*rules.related.get(source, ()), tip]))}
    box = box_on(facts, page.pk, replace(rules, related=related, unfit=unfit))
    if any(choice.page_id == pages.ids[tip] for choice in box):
        return ""
    if facts.is_linked(page, target):
        return _("The page already links there, so the box leaves it out.")
    if pages.groups[source] != pages.groups[tip]:
        return _("The two pages differ in site or language, and a box never mixes those.")
    if target.name in [page.name, *(choice.card.title for choice in box)]:
        return _("It has the same title as this page or one of its tips. Give it a title of its own.")
    strategy = strategy_named(facts.snapshot.strategy)
    if not strategy.puts_related_first and not isinstance(strategy, Manual):
        return _("The default strategy does not use related pages. Pin the page instead.")
    return _("A box of three tips has no room for it, because other pages that editors chose come first.")
