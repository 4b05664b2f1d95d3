"""All that the screen of a page says about it. Each part is read when the template asks for it."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from recommender_app.catalogue.addresses import readable, sites
from recommender_app.editing import dates
from recommender_app.editing.rule_form import place_name
from recommender_app.models import Block, Page, Pin, Push, Related, Status, database
from recommender_app.models.pages import card_of
from recommender_app.reports import boxes, obstacles
from recommender_app.reports.explaining import explain_page
from recommender_app.reports.pages import Facts, Near, PageFacts, ids_of
from recommender_app.reports.pushes import result_of
from recommender_app.reports.sections import size_of
from recommender_app.serving.box import Box
from recommender_app.serving.query import Choice
from recommender_app.serving.recommend import describe
from recommender_app.serving.rendering import render_stock


class PageParts:
    def __init__(self, page: Page) -> None:
        self.page, self.facts = page, PageFacts()
        self.is_public, self.address = page.status == Status.PUBLIC, readable(page.path)

    @cached_property
    def figures(self) -> Facts:
        return self.facts.of(self.page)

    def verdict(self) -> str:
        return explain_page(self.page, self.facts)

    @cached_property
    def is_tip(self) -> bool:
        return not self.facts.why_no_tip(self.page) and not self.facts.limit_on(self.page)

    def card(self, host: str) -> str:
        """The admin may run on another host than the page."""
        card, site = card_of(self.page), sites().get(self.page.site)
        origin = site.origin if site and site.name not in ("", host) else ""
        image = origin + card.image if card.image.startswith("/") else card.image
        choice = Choice(self.page.pk, card._replace(url=origin + card.url, image=image), "")
        return SafeString(render_stock(Box(1, "", language=get_language(), layout="cards"), [choice]))

    def box(self) -> list[dict[str, Any]]:
        choices = boxes.box_on(self.facts, self.page.pk)
        tips = zip(choices, describe(choices), strict=True)
        return [{"id": choice.page_id, "title": tip.title, "reason": tip.reason} for choice, tip in tips]

    def sources(self) -> list[boxes.Source]:
        return boxes.sources_of(self.facts, self.page)

    def nearest(self) -> dict[str, list[Near]]:
        return self.facts.nearest(self.page)

    def read_push(self) -> Push | None:
        return Push.objects.using(database()).filter(page=self.page).first()

    @cached_property
    def push(self) -> Push | None:
        return self.read_push()

    def push_report(self) -> dict[str, Any] | None:
        return report_on(self.push) if self.push else None

    @property
    def pin_rows(self) -> QuerySet[Pin]:
        return Pin.objects.using(database()).filter(page=self.page).order_by("pk")

    def pins(self) -> list[dict[str, Any]]:
        return [
            {
                "id": pin.pk,
                "place": place_name(pin.pattern),
                "standing": dates.standing(pin),
                "until": dates.until(pin),
                "obstacle": obstacles.to_pin(self.facts, self.page, pin.pattern),
            }
            for pin in self.pin_rows
        ]

    @property
    def related_rows(self) -> QuerySet[Related]:
        return Related.objects.using(database()).filter(page__in=ids_of(self.page)).order_by("pk")

    def related(self) -> list[dict[str, Any]]:
        rows = self.related_rows.select_related("target")
        targets = {row.pk: row.target.alias_of or row.target for row in rows}
        return [
            {"id": pk, "target": target, "obstacle": obstacles.to_relating(self.facts, self.page, target)}
            for pk, target in targets.items()
        ]

    @cached_property
    def blocks(self) -> list[tuple[Block, str, int]]:
        blocks, loaded = self.facts.blocks_of(self.page), self.facts.loaded
        return [(block, place_name(block.pattern), size_of(loaded, block.pattern)) for block in blocks]


def report_on(push: Push) -> dict[str, Any]:
    return {
        "push": push,
        "standing": dates.standing(push),
        "until": dates.until(push),
        "has_ended": push.has_ended(timezone.now()),
        "result": result_of(push),
    }
