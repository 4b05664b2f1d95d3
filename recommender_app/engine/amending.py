"""Adds to a model what has changed in the catalogue since its rebuild, without copying its large arrays."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recommender_app.engine.arrays import Ints, Rows, Strings
from recommender_app.engine.cards import Card, day_number, name_number
from recommender_app.engine.model import NOWHERE, Model, Pages, Usage

HOSTS = 20  # the pages on which a new one is tried
FEWEST_HOSTS = 5


class Amendment(NamedTuple):
    """One page that is new, has moved, or has another card. Pages are ids here."""

    id: int
    card: Card
    aliases: Sequence[int] = ()  # of addresses that now stand for it
    replaces: int = 0  # the model's page whose place it takes: itself, or what it was before it moved
    # The rest is for a new page only.
    group: str = ""
    links: Sequence[int] = ()
    menu_links: Sequence[int] = ()
    similar: Sequence[tuple[int, float]] = ()


@dataclass(frozen=True)
class AmendedStrings(Strings):
    changed: Mapping[int, str]

    def __getitem__(self, index: int) -> str:
        return self.changed[index] if index in self.changed else super().__getitem__(index)


@dataclass(frozen=True)
class AmendedRows(Rows):
    added: Mapping[int, Mapping[int, Any]]  # by row and column. A built row only gains new pages

    def row(self, index: int) -> tuple[Ints, NDArray[Any]]:
        is_built = index < len(self.starts) - 1
        columns, values = super().row(index) if is_built else (self.columns[:0], self.values[:0])
        if added := self.added.get(index):
            more = sorted(added)
            columns = np.append(columns, np.array(more, columns.dtype))
            values = np.append(values, np.array([added[column] for column in more], values.dtype))
        return columns, values


@dataclass(frozen=True)
class AmendedPages(Pages):
    cards: Mapping[int, Card]

    def card(self, page: int) -> Card:
        return self.cards.get(page) or super().card(page)


@dataclass(frozen=True)
class AmendedModel(Model):
    original: Model
    guests: Mapping[int, Sequence[tuple[int, int]]]
    stand_ins: Mapping[int, int]

    @property
    def built(self) -> Model:
        return self.original

    def guests_of(self, page: int) -> Sequence[tuple[int, int]]:
        return self.guests.get(page, ())

    def stand_in(self, page: int) -> int:
        return self.stand_ins.get(page, page)


def amended(model: Model, amendments: Sequence[Amendment]) -> Model:
    """New pages get the indexes after the model's own, in the order of their ids."""
    if not amendments:
        return model
    built = len(model.pages)
    new = dict(
        enumerate(sorted((one for one in amendments if not one.replaces), key=lambda one: one.id), built)
    )
    changed = {model.pages.index_of(one.replaces): one for one in amendments if one.replaces}
    pages = _pages(model.pages, changed, new)
    similar, size = _similar(model.similar, pages, new), len(pages)
    sessions, share = _extended(model.usage.sessions, size), _extended(model.usage.share, size)
    usage = Usage(sessions, share, AmendedRows(**_parts(model.usage.together), added={}))
    order = np.append(model.order, np.array(list(reversed(new)), model.order.dtype))
    hosts = {page: _hosts(model, pages, similar, page) for page in reversed(new)}
    return AmendedModel(
        **_parts(replace(model, pages=pages, usage=usage, order=order, similar=similar)),
        original=model,
        guests=_guests(hosts),
        stand_ins={page: listed[0] if listed else NOWHERE for page, listed in hosts.items()},
    )


def _parts(whole: Any) -> dict[str, Any]:
    return {field.name: getattr(whole, field.name) for field in fields(whole)}


def _pages(built: Pages, changed: Mapping[int, Amendment], new: Mapping[int, Amendment]) -> Pages:
    size, both = len(built) + len(new), {**changed, **new}
    cards = {page: one.card for page, one in both.items()}
    group_names = list(dict.fromkeys([*built.group_names.tolist(), *(one.group for one in new.values())]))
    by_id = {page_id: page for page, one in both.items() for page_id in (one.id, *one.aliases)}

    def by_card(array: Ints, number: Callable[[Card], int]) -> Ints:
        return _extended(array, size, {page: number(card) for page, card in cards.items()})

    pages = replace(
        built,
        ids=_extended(built.ids, size, {page: one.id for page, one in both.items()}),
        paths=AmendedStrings(**_parts(built.paths), changed={at: card.url for at, card in cards.items()}),
        titles=AmendedStrings(**_parts(built.titles), changed={at: card.title for at, card in cards.items()}),
        groups=_extended(built.groups, size, {at: group_names.index(one.group) for at, one in new.items()}),
        group_names=np.array(group_names),
        index_by_id=_extended(built.index_by_id, max(len(built.index_by_id), max(by_id) + 2), by_id, NOWHERE),
        details=replace(
            built.details, dates=by_card(built.details.dates, lambda card: day_number(card.date))
        ),
        unfit=_extended(built.unfit, size),
        title_numbers=by_card(built.title_numbers, lambda card: name_number(card.title)),
        section_numbers=by_card(built.section_numbers, lambda card: name_number(card.section)),
        links_in=_extended(built.links_in, size),
    )
    links = AmendedRows(**_parts(built.links), added={at: _links(pages, one) for at, one in new.items()})
    return AmendedPages(**_parts(replace(pages, links=links)), cards=cards)


def _extended(
    array: NDArray[Any], size: int, values: Mapping[int, Any] = {}, filler: int = 0
) -> NDArray[Any]:
    longer = np.pad(array, (0, size - len(array)), constant_values=filler)
    longer[list(values)] = list(values.values())
    return longer


def _links(pages: Pages, new: Amendment) -> dict[int, bool]:
    """Whether each linked page is linked only from a menu."""
    links = dict.fromkeys(map(pages.index_of, new.menu_links), True)
    links |= dict.fromkeys(map(pages.index_of, new.links), False)
    links.pop(NOWHERE, None)
    if (
        not new.menu_links
    ):  # its markup does not tell, so it takes the menus of its closest page to be its own
        closest = [
            page for page_id, _ in new.similar if 0 <= (page := pages.index_of(page_id)) < len(pages.by_path)
        ]
        linked, from_menu = pages.links.row(closest[0] if closest else 0)
        links |= dict.fromkeys(links.keys() & linked[from_menu].tolist(), True)
    return links


def _similar(built: Rows, pages: Pages, new: Mapping[int, Amendment]) -> Rows:
    added: dict[int, dict[int, float]] = defaultdict(dict)
    for page, one in new.items():
        for other_id, cosine in one.similar:
            if (other := pages.index_of(other_id)) not in (NOWHERE, page):
                added[page][other] = added[other][page] = cosine
    return AmendedRows(**_parts(built), added=dict(added))


def _guests(hosts: Mapping[int, list[int]]) -> dict[int, list[tuple[int, int]]]:
    guests = defaultdict(list)
    for page, listed in hosts.items():
        for rank, host in enumerate(listed):
            guests[host].append((page, rank))
    return {host: sorted(listed, key=lambda guest: guest[1]) for host, listed in guests.items()}


def _hosts(built: Model, pages: Pages, similar: Rows, page: int) -> list[int]:
    """The built pages that are most like a new one: in text, then by its links, then by its section."""
    others, cosines = similar.row(page)
    linked, from_menu = pages.links.row(page)
    hosts = np.append(others[np.argsort(-cosines, kind="stable")], linked[~from_menu])
    hosts = hosts[(hosts < len(built.pages)) & (pages.groups[hosts] == pages.groups[page])]
    if len(hosts) < FEWEST_HOSTS:
        hosts = np.append(hosts, pages.section_mates(page, built.order)[:HOSTS])
    return list(dict.fromkeys(hosts.tolist()))[:HOSTS]
