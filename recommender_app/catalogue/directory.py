"""Which public page each stored address stands for, now that pages have moved and gone."""

from dataclasses import dataclass
from typing import Self

from recommender_app.catalogue.addresses import Address, address_hash, sites
from recommender_app.models import Page, Status, database

LONGEST_ALIAS_CHAIN = 30


@dataclass(frozen=True)
class Directory:
    ids: dict[int, int]  # by address hash, for every stored address
    pages: dict[int, int]  # by id, for public pages and their aliases: the id of the public page
    redirects: set[int]

    @classmethod
    def read(cls) -> Self:
        stored = Page.objects.using(database()).filter(site__in=sites())
        rows = list(stored.values_list("pk", "site", "key", "status", "alias_of"))
        pages = {pk: pk for pk, _, _, status, _ in rows if status == Status.PUBLIC}
        aliases = {pk: alias_of for pk, *_, alias_of in rows if alias_of}
        for _ in range(LONGEST_ALIAS_CHAIN):
            pages.update({pk: pages[target] for pk, target in aliases.items() if target in pages})
        return cls(
            {address_hash(site, key): pk for pk, site, key, _, _ in rows},
            pages,
            {pk for pk, _, _, status, _ in rows if status == Status.REDIRECT},
        )

    def find(self, address: Address | None) -> int | None:
        """The id that a past view of this address is stored under, if it stands for a public page."""
        page_id = self.ids.get(address_hash(address.site, address.key)) if address else None
        return page_id if page_id in self.pages else None
