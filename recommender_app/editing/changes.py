"""The changes themselves. Doing one twice, as a double click does, is the same as doing it once."""

from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from recommender_app.catalogue.addresses import readable
from recommender_app.models import Block, Page, Pin, Push, Related, database, publish_change
from recommender_app.reports.pages import PageFacts

Rule = Push | Pin | Block | Related
IDENTITY: dict[type, tuple[str, ...]] = {
    Push: ("page_id",),
    Pin: ("page_id", "pattern", "starts", "ends"),
    Block: ("pattern",),
    Related: ("page_id", "target_id"),
}


def save_once(rule: Rule) -> None:
    """The rule takes the place of one that says the same."""
    values = {name: getattr(rule, name) for name in IDENTITY[type(rule)]}
    with publish_change():  # which lets one request in at a time
        for other in type(rule)._default_manager.using(database()).filter(**values).exclude(pk=rule.pk):
            # MariaDB compares text without regard to case.
            if any(getattr(other, name) != value for name, value in values.items()):
                continue
            if rule.pk:
                other.delete()
            else:
                rule.pk = other.pk
        rule.save()


def end_now(rule: Push | Pin) -> None:
    now = timezone.now()
    if not rule.has_ended(now):
        rule.starts, rule.ends = rule.starts if rule.is_active(now) else None, now
        rule.save()


def describe_page(page: Page, **choices: Any) -> None:
    """Writes only these columns. The others are the crawl's, which may have changed them meanwhile."""
    with publish_change() as state:
        Page.objects.filter(pk=page.pk).update(**choices, version=state.version)


def lift_blocks(facts: PageFacts, page: Page, may_delete_blocks: bool) -> str:
    """Removes the blocks that name this page alone. Says why it stays blocked, if it does."""
    staying = []
    for one in facts.blocks_of(page):
        if may_delete_blocks and "*" not in one.pattern:
            Block.objects.filter(pk=one.pk).delete()
        else:
            staying.append(readable(one.pattern))
    if not staying:
        return ""
    words = {"page": page.name, "pattern": ", ".join(staying)}
    return _("“%(page)s” stays blocked by %(pattern)s. Remove that block to show it again.") % words
