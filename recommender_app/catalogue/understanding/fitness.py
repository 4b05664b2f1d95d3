"""Judges whether a page is fit to be a tip.

A word in the address or title is never enough: a manual has a page about search, and a shop sells baskets.
The page's own content has to agree.
"""

from functools import cached_property

from django.utils.text import slugify

from recommender_app.catalogue.addresses import readable
from recommender_app.catalogue.reading.clues import Block, Reading
from recommender_app.catalogue.reading.sections import steps_below_home
from recommender_app.catalogue.understanding import hints, prose
from recommender_app.catalogue.understanding.shared import Shared
from recommender_app.models import Unfit

# Amounts of running text, as `size_of` counts.
A_LINE, AN_INTRODUCTION, AN_ARTICLE = 100, 500, 1500
FEW_LINKS, MANY_LINKS = 3, 12
A_SOURCE_FILE = 10_000


class Fitness:
    def __init__(self, reading: Reading, own: list[Block], title: str, picture: str, shared: Shared) -> None:
        self.page, self.own, self.title, self.shared = reading.clues, own, title, shared
        self.path = readable(reading.address.path).lower()
        self.steps = hints.steps(self.path)
        self.last_step = self.steps[-1] if self.steps else ""
        self.links = len(reading.links)
        self.is_home = "?" not in self.path and not steps_below_home(reading.address, self.page.language)
        self.prose = prose.total_size(prose.paragraphs(own))
        self.is_item = self.page.declared_as == "item" or any(
            form.purpose == "buy" for form in self.page.forms
        )
        self.has_picture = bool(picture)

    def reason(self) -> str:
        """One of `Unfit`, or nothing for a page that is fit."""
        says = self.page.overrules.get("tip", "").lower()
        if says in ("yes", "true", "no", "false"):
            return Unfit.SITE_SAYS if says in ("no", "false") else ""
        return next((reason for reason, applies in RULES if applies(self)), "")

    @cached_property
    def link_share(self) -> float:
        linked = sum(len(block.text) * block.link_share for block in self.own)
        return linked / max(sum(len(block.text) for block in self.own), 1)

    @cached_property
    def opens_with_teasers(self) -> bool:
        """An article may have teasers too, but only after its own text."""
        blocks, own = prose.from_heading(self.page.blocks, self.title), {block.text for block in self.own}
        first = next((at for at, block in enumerate(blocks) if block.kind == "teaser"), None)
        introduction = [block for block in prose.paragraphs(blocks[:first]) if block.text in own]
        return first is not None and prose.total_size(introduction) < 3 * A_LINE

    def is_missing(self) -> bool:
        if self.prose >= AN_INTRODUCTION or self.is_item:
            return False
        headings = [block.text for block in self.page.blocks if block.kind == "h1"]
        if any(hints.MISSING_TITLE.fullmatch(name) for name in [self.title, *headings[:2]]):
            return True
        return self.prose < 2 * A_LINE and any(hints.MISSING_LINE.match(block.text) for block in self.own[:3])

    def is_basket(self) -> bool:
        is_named = hints.BASKET.fullmatch(self.last_step) or hints.BASKET.fullmatch(self.title)
        is_product = self.page.declared_as == "item" or self.has_picture
        return bool(is_named) and self.prose < 2 * A_LINE and not is_product

    def is_search(self) -> bool:
        if not (hints.SEARCH.fullmatch(self.last_step) or hints.SEARCH.fullmatch(self.title)):
            return False
        has_field = any(form.purpose == "search" for form in self.page.forms)
        return self.opens_with_teasers or self.prose < (AN_INTRODUCTION if has_field else 2 * A_LINE)

    def is_form(self) -> bool:
        forms = [form for form in self.page.forms if form.fields and form.purpose in ("comment", "other")]
        if not forms:
            return False
        # A form that comes with a page, such as for comments or a newsletter, is not what the page is for.
        own_fields = [
            len(form.fields) for form in forms if form.purpose == "other" and not self.shared.has_form(form)
        ]
        if hints.FORM.fullmatch(self.last_step):
            return self.prose < AN_ARTICLE
        if self._is_named_after_parent() and not any(form.purpose == "buy" for form in self.page.forms):
            return self.prose < A_LINE
        if self.is_item or self.page.published or not own_fields:
            return False
        if max(own_fields) == 1:
            return self.prose < A_LINE and not self.has_picture and self.link_share < 0.5
        return self.prose < (A_LINE if self.has_picture else AN_INTRODUCTION)

    def _is_named_after_parent(self) -> bool:
        """Such as "Red chair" at /red-chair/ask/."""
        slug = slugify(self.title, allow_unicode=True)
        return bool(slug) and slug not in self.last_step and any(slug in step for step in self.steps[:-1])

    def is_attachment(self) -> bool:
        return self.page.declared_as == "file"

    def is_list(self) -> bool:
        if self.page.declared_as == "list":
            return True
        if self.page.declared_as == "item" and self.prose >= A_LINE:
            return False
        if hints.FURTHER_PAGE.search(self.path) or hints.FURTHER_PAGE_TITLE.search(self.page.titles[0]):
            # The second page of a long article is no list, nor are the pages of a site that numbers them.
            return self.opens_with_teasers or (self.link_share > 0.5 and self.prose < A_LINE)
        if hints.LIST.search(self.path) or hints.LIST_TITLE.match(self.title):
            is_bare = self.prose == 0 and not self.is_item and not self.has_picture
            return self.opens_with_teasers or self.link_share > 0.3 or is_bare or self._is_only_links()
        is_menu = self.prose < A_LINE and self.links >= FEW_LINKS
        return self.is_home and (self.opens_with_teasers or is_menu)

    def _is_only_links(self) -> bool:
        return self.prose < A_LINE and self.links >= MANY_LINKS

    def is_index(self) -> bool:
        if hints.CROSS_REFERENCE.search(self.path):
            return True
        if self.page.declared_as == "item" and self.page.descriptions and self.prose >= A_LINE:
            return False
        lines = [block for block in self.own if block.links]
        linked_lines = len(lines) - len(prose.paragraphs(lines))
        if hints.INDEX.search(self.last_step) or hints.INDEX_TITLE.fullmatch(self.title):
            is_bare = self.prose < 2 * A_LINE and not self.has_picture
            return self.link_share > 0.2 and (linked_lines >= MANY_LINKS or is_bare)
        if self.prose >= 2 * A_LINE or self.has_picture or self.page.declared_as == "item":
            return False
        teasers = sum(block.kind == "teaser" for block in self.own)
        is_links = linked_lines >= MANY_LINKS and self.link_share > 0.5 and not self.is_item
        return is_links or (teasers >= MANY_LINKS and self.prose < A_LINE)

    def is_product_list(self) -> bool:
        """Such as an offer. A product that shows others has a picture or says that it is one."""
        if self.has_picture or self.page.declared_as == "item" or self.prose >= AN_INTRODUCTION:
            return False
        return (
            self.opens_with_teasers and sum(form.purpose == "buy" for form in self.page.forms) >= MANY_LINKS
        )

    def is_legal(self) -> bool:
        if hints.LEGAL.fullmatch(self.title):
            return True
        names = (self.title, self.last_step)
        is_named = any(hints.LEGAL.fullmatch(name) or hints.LEGAL_SUBJECT.fullmatch(name) for name in names)
        return is_named and not self.is_item and any(hints.LEGAL_LINE.search(one.text) for one in self.own)

    def is_source(self) -> bool:
        code = [block for block in self.page.blocks if block.kind == "code"]
        if code and (hints.SOURCE.search(self.path) or hints.SOURCE_TITLE.search(self.title)):
            return prose.total_size(code) > 4 * self.prose
        return self.prose == 0 and len(code) <= 2 and prose.total_size(code) > A_SOURCE_FILE


RULES = [
    (Unfit.MISSING, Fitness.is_missing),
    (Unfit.BASKET, Fitness.is_basket),
    (Unfit.SEARCH, Fitness.is_search),
    (Unfit.ATTACHMENT, Fitness.is_attachment),
    (Unfit.LIST, Fitness.is_list),
    (Unfit.FORM, Fitness.is_form),
    (Unfit.SOURCE, Fitness.is_source),
    (Unfit.INDEX, Fitness.is_index),
    (Unfit.INDEX, Fitness.is_product_list),
    (Unfit.LEGAL, Fitness.is_legal),
]
