"""Reads the pages that are newer than a model, so that they are live without a rebuild."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from django.db.models import QuerySet

from recommender_app.catalogue.addresses import is_excluded, readable, site_salt, sites
from recommender_app.catalogue.directory import LONGEST_ALIAS_CHAIN
from recommender_app.catalogue.languages import written_language
from recommender_app.catalogue.store import link_keys
from recommender_app.engine.amending import Amendment
from recommender_app.engine.arrays import Floats
from recommender_app.engine.cards import Card
from recommender_app.engine.data.text import Words
from recommender_app.engine.model import NOWHERE, Addresses, Model, Pages
from recommender_app.models import Page, Status, database
from recommender_app.models.pages import CARD_FIELDS, card_of
from recommender_app.store.groups import editions_of, group_name, in_language
from recommender_app.store.model_files import ModelFile

# Of the latest changes. Every worker holds them in memory, so the rest wait for a rebuild.
MOST_NEW, MOST_CHANGED = 200, 1000
NEIGHBOURS = 30
WORDS_KEPT = 40  # to compare new pages with each other
PAGES_PER_QUERY = 100


class Newer(NamedTuple):
    """An amendment, with what it takes to use it again at the next change."""

    version: int
    amendment: Amendment
    words: Sequence[tuple[int, float]] = ()

    @property
    def key(self) -> tuple[int, int, int]:
        return self.amendment.id, self.version, self.amendment.replaces

    def with_aliases(self, aliases: Sequence[int]) -> Self:
        return self._replace(amendment=self.amendment._replace(aliases=aliases))

    @classmethod
    def from_plain(cls, plain: Sequence[Any]) -> Self:
        """From JSON, in which the date is text."""
        version, (page_id, card, *rest), words = plain
        card = Card(*card)
        date = datetime.date.fromisoformat(str(card.date)) if card.date else None
        return cls(version, Amendment(page_id, card._replace(date=date), *rest), words)


def text_to_compare(path: str, title: str, text: str) -> str:
    """A page without text has the words of its address."""
    return f"{title} {text or readable(path)}"


def read_newer(file: ModelFile, changes: Addresses, previous: Sequence[Newer]) -> list[Newer]:
    """Only pages that changed since `previous`, which was read for the same model, are compared anew."""
    since = Page.objects.using(database()).filter(version__gt=file.version, site__in=sites())
    public = since.filter(status=Status.PUBLIC)
    if not (versions := dict(public.order_by("-version", "-pk").values_list("pk", "version"))):
        return []
    model = file.open().model
    aliases = _aliases(dict(since.exclude(alias_of=None).order_by("pk").values_list("pk", "alias_of")))
    replaces = {pk: _replaced(model.pages, [pk, *aliases.get(pk, ())]) for pk in versions}
    changed = [pk for pk in versions if replaces[pk]][:MOST_CHANGED]
    new = [pk for pk in versions if not replaces[pk]][:MOST_NEW]
    wanted = {(pk, versions[pk], replaces[pk]) for pk in changed + new}
    found = {one.amendment.id: one for one in previous if one.key in wanted}
    comparer = _Comparer(model, changes, list(found.values()))
    for row in _rows(public, set(changed) - found.keys()):
        found[row.pk] = Newer(row.version, Amendment(row.pk, card_of(row), replaces=replaces[row.pk]))
    for row in _rows(public, set(new) - found.keys(), "site", "language", "text", "links", "menu_links"):
        found[row.pk] = comparer.newer(row)
    return [found[pk].with_aliases(aliases.get(pk, [])) for pk in sorted(found)]


def _rows(pages: QuerySet[Page], ids: set[int], *columns: str) -> Iterator[Any]:
    ordered = sorted(ids)
    for start in range(0, len(ordered), PAGES_PER_QUERY):
        some = pages.filter(pk__in=ordered[start : start + PAGES_PER_QUERY]).order_by("pk")
        rows: Iterable[Any] = some.values_list("pk", "version", *columns, *CARD_FIELDS, named=True)
        yield from (row for row in rows if not is_excluded(row.path))


def _aliases(targets: dict[int, int]) -> dict[int, list[int]]:
    """By page, the addresses that lead to it, also in several steps."""
    aliases = defaultdict(list)
    for alias, target in targets.items():
        for _ in range(LONGEST_ALIAS_CHAIN):
            if target not in targets:
                break
            target = targets[target]
        aliases[target].append(alias)
    return aliases


def _replaced(pages: Pages, ids: Sequence[int]) -> int:
    """The first of these that is a page of the model itself, and not an alias there. Else 0."""
    return next(
        (pk for pk in ids if (page := pages.index_of(pk)) != NOWHERE and pages.ids.item(page) == pk), 0
    )


class _Comparer:
    """Compares each new page with those of the model, and with the new pages before it."""

    def __init__(self, model: Model, changes: Addresses, known: Sequence[Newer]) -> None:
        self._model, self._changes, self._editions = model, changes, editions_of(model.pages)
        self._new = [(one.amendment, dict(one.words)) for one in known if not one.amendment.replaces]

    def newer(self, row: Any) -> Newer:
        pages = self._model.pages
        words = self._model.words.telling(text_to_compare(row.path, row.title, row.text), len(pages))
        cosines = self._model.words.cosines(words, len(pages))
        group, strongest = self._group(row, cosines), _strongest(words)
        cosines *= (pages.group_names == group)[pages.groups]
        alike = np.flatnonzero(cosines)
        alike = alike[np.argsort(-cosines[alike], kind="stable")[:NEIGHBOURS]]
        similar = [
            *zip(pages.ids[alike].tolist(), cosines[alike].tolist(), strict=True),
            *self._among_new(strongest, group),
        ]
        amendment = Amendment(
            row.pk,
            card_of(row),
            group=group,
            links=self._targets(row.site, row.links),
            menu_links=self._targets(row.site, row.menu_links),
            similar=sorted(similar, key=lambda pair: -pair[1])[:NEIGHBOURS],
        )
        self._new.append((amendment, strongest))
        return Newer(row.version, amendment, list(strongest.items()))

    def _group(self, row: Any, cosines: Floats) -> str:
        """A page that names no language joins the edition of the page whose text is closest."""
        editions, pages = self._editions.get(row.site, {}), self._model.pages
        if row.language and "" not in editions:
            return group_name(
                row.site, [*in_language(editions, row.language), written_language(row.language)][0]
            )
        closest = pages.groups.item(cosines.argmax()) if cosines.any() else None
        return group_name(row.site, min(editions, key=lambda name: editions[name] != closest, default=""))

    def _among_new(self, words: dict[int, float], group: str) -> list[tuple[int, float]]:
        return [
            (other.id, sum(words[word] * theirs[word] for word in shared))
            for other, theirs in self._new
            if other.group == group and (shared := words.keys() & theirs.keys())
        ]

    def _targets(self, site: str, packed: bytes | memoryview) -> list[int]:
        hashes = link_keys(packed) ^ site_salt(site)
        found = [addresses.find_all(hashes) for addresses in (self._changes, self._model.addresses)]
        return [page_id for page_id in np.unique(abs(np.concatenate(found))).tolist() if page_id]


def _strongest(words: Words) -> dict[int, float]:
    kept = np.argsort(-words.weights, kind="stable")[:WORDS_KEPT]
    return dict(zip(words.numbers[kept].tolist(), words.weights[kept].tolist(), strict=True))
