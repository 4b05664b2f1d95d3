"""Counts what the pages of a site have in common."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from recommender_app.catalogue.addresses import hash63
from recommender_app.catalogue.reading.clues import Block, Clues, Form
from recommender_app.catalogue.understanding import prose, title_parts

FEWEST_PAGES = 3  # what two pages share may be chance
LONGEST_LINE = 80
NUMBER = re.compile(r"\b\d+(?:[.,]\d+)*\b", re.ASCII)


@dataclass(frozen=True)
class Shared:
    """Hashes of what is on too many pages to say anything about one of them."""

    blocks: frozenset[int] = frozenset()  # also each link in a block
    traits: frozenset[int] = frozenset()  # what should be a page's own: its title, summary, picture...
    names: frozenset[int] = frozenset()  # the site's name, as the start or end of titles

    def has_trait(self, kind: str, text: str) -> bool:
        return _trait(kind, text) in self.traits

    def has_form(self, form: Form) -> bool:
        return self.has_trait("form", " ".join(form.fields))

    def has_formula(self, description: str) -> bool:
        """Whether it starts as very many do, such as "Learn more about..."."""
        return _formula(description) in self.traits

    def has_name(self, affix: str) -> bool:
        return hash63(affix) in self.names

    def split(self, blocks: list[Block]) -> tuple[list[Block], set[int]]:
        """The page's own blocks, and the keys of the pages that only its menus link to."""
        own, in_menus, elsewhere = [], set[int](), set[int]()
        for block in blocks:
            mark = _mark(block)
            if mark not in self.blocks:
                own.append(block)
            for key in block.links:
                (in_menus if mark ^ key in self.blocks else elsewhere).add(key)
        return own, in_menus - elsewhere


def find_shared(pages: Iterable[Clues]) -> Shared:
    """Each language is counted by itself: it has its own menus, and a translation has the same picture."""
    by_language = defaultdict(list)
    for page in pages:
        by_language[page.language[:2].lower()].append(page)
    groups = list(by_language.values())
    if len(groups) > 1:  # the pages of a small site may each be tagged in another way
        groups.append([page for group in groups if len(group) < FEWEST_PAGES for page in group])
    blocks, traits, names = set[int](), set[int](), set[int]()
    for group in groups:
        distinct = list({_wording(page): page for page in group}.values())
        half = len(distinct) / 2
        blocks |= _common(distinct, _block_marks, min(half, max(8, len(distinct) * 0.03)))
        # The variants of one product may share a description and a picture.
        named = list({(*page.titles, *title_parts.headings(page)): page for page in distinct}.values())
        traits |= _common(named, _traits, min(half, max(5, len(distinct) * 0.01)))
        # A date that so many pages mention is today's, or the day on which the site was built.
        traits |= _common(named, _date, len(named) * 0.3)
        traits |= _common(named, _formulas, max(8, len(named) * 0.2))
        names |= _common(distinct, _affixes(title_parts.SEPARATOR), len(distinct) * 0.4)
        # "Recipe: ..." may well start most titles, so a colon only sets off a name that nearly all have.
        names |= _common(distinct, _affixes(title_parts.WEAK_SEPARATOR), min(half * 1.8, len(distinct) - 1))
        names |= _common(distinct, _affixes(title_parts.BRACKET), max(8, len(distinct) * 0.2))
    return Shared(frozenset(blocks), frozenset(traits), frozenset(names))


def _wording(page: Clues) -> tuple[str, ...]:
    return (*page.titles, *page.outer_headings, *(block.text for block in page.blocks))


def _common(pages: list[Clues], marks: Callable[[Clues], Iterable[int]], fewest: float) -> set[int]:
    counts = Counter(mark for page in pages for mark in set(marks(page)))
    return {mark for mark, count in counts.items() if count >= max(fewest, FEWEST_PAGES)}


def _mark(block: Block) -> int:
    # "£12.50" and "In stock (3 left)" are the same line, whatever the number.
    is_line = len(block.text) <= LONGEST_LINE and block.kind != "h1"
    return _trait(block.kind, NUMBER.sub("0", block.text) if is_line else block.text)


def _trait(kind: str, text: str) -> int:
    return hash63(f"{kind} {text}")


def _block_marks(page: Clues) -> Iterator[int]:
    # A list repeats the openings of other pages, which are still those pages' own.
    for block in prose.without_teasers(page.blocks):
        mark = _mark(block)
        yield mark
        yield from (mark ^ key for key in block.links)


def _traits(page: Clues) -> Iterator[int]:
    openings = [block.text for block in prose.paragraphs(prose.without_teasers(page.blocks))[:3]]
    yield from (_trait("title", title) for title in page.titles)
    yield from (_trait("heading", heading) for heading in title_parts.headings(page))
    yield from (_trait("summary", text) for text in page.descriptions + openings)
    yield from (_trait("picture", picture) for picture in page.pictures)
    yield from (_trait("form", " ".join(form.fields)) for form in page.forms)


def _formula(description: str) -> int:
    return _trait("formula", " ".join(description.split(maxsplit=2)[:2]))


def _formulas(page: Clues) -> Iterable[int]:
    return map(_formula, page.descriptions)


def _date(page: Clues) -> list[int]:
    return [_trait("date", page.mentioned_date)]


def _affixes(separator: re.Pattern[str]) -> Callable[[Clues], Iterable[int]]:
    return lambda page: (hash63(affix) for affix, _ in title_parts.cuts(page.titles[0], separator))
