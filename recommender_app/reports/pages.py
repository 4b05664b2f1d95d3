"""What the model, the rules and the traffic say about a page."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db import connections
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone
from django.utils.translation import gettext as _

from recommender_app.catalogue.addresses import is_excluded, parse, readable
from recommender_app.catalogue.patterns import matching
from recommender_app.engine.arrays import Bools, Ints, Strings
from recommender_app.engine.model import NOWHERE
from recommender_app.models import Block, Page, Pin, Push, Related, Status, database
from recommender_app.models.pages import is_fit
from recommender_app.reports.traffic import Traffic
from recommender_app.serving.recommend import current_snapshot

NEAREST = 8
LONGEST_SEARCH = 200
NAMING = ("site", "path", "status", "title", "own_title", "withdrawn", "alias_of")  # the light columns


class Facts(NamedTuple):
    views: int
    shown: int
    clicks: int
    initial_interest: float | None
    left_out: str  # why; empty if the page can be a tip


class Near(NamedTuple):
    id: int
    title: str
    closeness: float


class PageFacts:
    def __init__(self) -> None:
        self.snapshot = current_snapshot()
        self.loaded = self.snapshot.loaded if self.snapshot else None
        self.blocks = list(Block.objects.using(database()).order_by("pk"))

    @cached_property
    def traffic(self) -> Traffic:
        return Traffic.latest()

    def is_linked(self, source: Page, target: Page) -> bool:
        if not self.loaded or (index := self.index(source)) == NOWHERE:
            return False
        return self.index(target) in self.loaded.model.pages.links.row(index)[0]

    def of(self, page: Page) -> Facts:
        index, interest = self.index(page), None
        if self.snapshot and self.loaded and index != NOWHERE:
            interest = self.loaded.model.usage.share[index] + self.snapshot.rules.pushes.get(index, 0)
        views, shown, clicks = self.traffic.of_page(page.pk)
        return Facts(views, shown, clicks, interest, self.why_no_tip(page))

    def nearest(self, page: Page) -> dict[str, list[Near]]:
        """By the share of this page's sessions that hold the other, and by text."""
        if not self.snapshot or not self.loaded or (index := self.index(page)) == NOWHERE:
            return {}
        model, found = self.loaded.model, {}
        units = {"usage": max(model.usage.sessions[index], 1), "text": 1}
        for name, rows in {"usage": model.usage.together, "text": model.similar}.items():
            others, values = rows.row(index)
            places = np.argsort(-values, kind="stable")
            found[name] = [
                Near(
                    model.pages.ids.item(others[at]), model.pages.titles[others[at]], values[at] / units[name]
                )
                for at in places[~self.snapshot.rules.blocked[others[places]]][:NEAREST]
            ]
        return found

    def index(self, page: Page) -> int:
        return (
            self.loaded.model.pages.index_of(page.pk)
            if self.loaded and page.status == Status.PUBLIC
            else NOWHERE
        )

    @cached_property
    def _wanted(self) -> set[int]:
        """The pages that an editor's rule makes a tip, fit or not."""
        alias, now = database(), timezone.now()
        dated: list[Push | Pin] = [*Push.objects.using(alias), *Pin.objects.using(alias)]
        related = Related.objects.using(alias).values_list("target", flat=True)
        return {*related, *(rule.page_id for rule in dated if rule.is_active(now))}

    def why_no_tip(self, page: Page) -> str:
        """Empty if the page can be a tip."""
        is_kept_out = not is_fit(page.unfit, page.may_be_tip) and page.pk not in self._wanted
        if page.status != Status.PUBLIC or page.withdrawn or not is_kept_out:
            return self.left_out(page)
        if page.may_be_tip is False:
            return _("switched off by an editor")
        return _("not fit to be one, since it is %s") % page.get_unfit_display()

    def limit_on(self, page: Page) -> str:
        """Why a page that may be a tip is in few boxes or none, if that follows from the site's links."""
        if not self.loaded or (index := self.index(page)) == NOWHERE:
            return ""
        pages = self.loaded.model.pages
        if np.count_nonzero(pages.groups == pages.groups[index]) == 1:
            return _("This page is not a tip: there is no other page of the same site and language.")
        if self.unlinked_from(index).any():
            return ""
        if pages.links.values[pages.links.columns == index].any():
            return _("Every page links to this one, so it is a tip only where a box would else be short.")
        return _("This page is not a tip: every page links to it already.")

    def left_out(self, page: Page) -> str:
        """Why not even a push or a pin would make the page a tip."""
        if page.status != Status.PUBLIC:
            return page.get_status_display()
        if page.withdrawn:
            return _("blocked")
        if blocks := self.blocks_of(page):
            return _("blocked by %s") % readable(blocks[0].pattern)
        if is_excluded(page.path):
            return str(Status.EXCLUDED.label)
        if (
            self.snapshot
            and (index := self.index(page)) != NOWHERE
            and not self.snapshot.rules.blocked[index]
        ):
            return ""
        return _("not in the model until the next rebuild")

    def blocks_of(self, page: Page) -> list[Block]:
        if self.loaded and (index := self.index(page)) != NOWHERE:
            return [block for block in self.blocks if self.loaded.matching(block.pattern)[index]]
        return [block for block in self.blocks if matching(block.pattern, Strings.of([page.path]))[0]]

    def is_blocked(self, page: Page) -> bool:
        return page.withdrawn or bool(self.blocks_of(page))

    def blocked(self) -> Q:
        """The condition for pages that are blocked, one by one or by a pattern."""
        if not self.loaded or not self.blocks:
            return Q(withdrawn=True)
        matches = np.logical_or.reduce([self.loaded.matching(block.pattern) for block in self.blocks])
        # A block may match more pages than a query can have parameters.
        ids = str([0, *self.loaded.model.pages.ids[matches].tolist()]).strip("[]")
        return Q(withdrawn=True) | Q(pk__in=RawSQL(ids, ()))

    def unlinked_from(self, index: int) -> Bools:
        """The pages whose box may hold this one: the others of its edition that do not link to it."""
        assert self.loaded
        pages = self.loaded.model.pages
        others: Bools = pages.groups == pages.groups[index]
        others[index] = False
        others[pages.links.starts.searchsorted(np.flatnonzero(pages.links.columns == index), "right") - 1] = (
            False
        )
        return others

    def in_order(self, pages: QuerySet[Page], figure: str) -> Ints:
        """Their ids, from the lowest figure to the highest."""
        query = pages.order_by().values_list("pk").query
        with connections[database()].cursor() as cursor:
            cursor.execute(*query.get_compiler(database()).as_sql())
            ids = np.fromiter(cursor, [("id", np.int64)])["id"]
        own = {name: np.append(all_, 0).take(ids, mode="clip") for name, all_ in self.traffic.by_page.items()}
        values = own["clicks"] / np.maximum(own["shown"], 1) if figure == "click_rate" else own[figure]
        return ids[np.lexsort((-ids, values))]


def find_pages(typed: str, count: int) -> list[Page]:
    """The public page at an address, or else those with these words in their title or address."""
    pages = Page.objects.using(database()).only(*NAMING)
    typed = typed.replace("\0", "").strip()
    address = parse(typed) or parse(f"https://{typed}") if "/" in typed else None
    if address and (page := pages.filter(site=address.site, key=address.key).first()):
        page = page.alias_of or page
        return [page] if page.status == Status.PUBLIC else []
    words = typed[:LONGEST_SEARCH]
    path = address.path if address else words
    named = Q(title__icontains=words) | Q(pk__in=with_own_title(words)) | Q(path__icontains=path)
    return list(pages.filter(named, status=Status.PUBLIC)[:count]) if words else []


def with_own_title(words: str) -> QuerySet[Page]:
    """Through the index. SQLite stores this column after a page's text, and would read all of that."""
    return Page.objects.using(database()).filter(own_title__gt="", own_title__icontains=words)


def ids_of(page: Page) -> list[int]:
    """Its own, and those that it had at earlier addresses."""
    return [page.pk, *Page.objects.using(database()).filter(alias_of=page).values_list("pk", flat=True)[:100]]
