"""Everything that one crawl or check has found so far, and what it would do to the catalogue."""

from collections.abc import Container, Iterable

from recommender_app.catalogue.addresses import Address
from recommender_app.catalogue.crawling import aliases
from recommender_app.catalogue.crawling.judging import Trouble, harms_in, trouble_in
from recommender_app.catalogue.crawling.memory import Memory
from recommender_app.catalogue.crawling.results import Result
from recommender_app.catalogue.crawling.rolling import Rota
from recommender_app.catalogue.crawling.visits import Visits
from recommender_app.catalogue.fetching import Fetcher
from recommender_app.models import Harm, State, Status
from recommender_app.progress import Progress, silent


class Survey:
    def __init__(self, fetcher: Fetcher, progress: Progress = silent) -> None:
        self.site = fetcher.site
        self.since = State.read().version
        self.memory = Memory(self.site)
        self.rota = Rota(self.memory)
        self.visits = Visits(fetcher, self.memory, self.rota, progress)
        self.listed: dict[int, int] = {}  # what is in the sitemap, with a hash of its `lastmod`
        self.unlinked: set[int] = set()
        self.outcomes: dict[int, Result] = {}
        self.harms: dict[int, Harm] = {}

    def visit(self, addresses: Iterable[Address]) -> None:
        """Fetch these addresses, and bring `outcomes` and `harms` up to date."""
        self.visits.visit(addresses)
        results = self.visits.results
        self.outcomes = aliases.settled(results, self.memory.pages, self.listed)
        # Pages that show a notice have lost their links too, but the notice is the cause.
        self.harms = harms_in(self.outcomes, self.memory)
        targets = {one.target.key for one in self.outcomes.values() if one.target} if self.unlinked else set()
        for key in self.unlinked - targets:
            if self.status_of(key) == Status.PUBLIC:
                self.outcomes[key] = Result(results[key].address, Status.UNLINKED)
                self.harms.setdefault(key, Harm.UNLINKED)

    def status_of(self, key: int) -> Status | None:
        return self.outcomes[key].status if key in self.outcomes else None

    def is_well(self, key: int) -> bool:
        return self.status_of(key) == Status.PUBLIC and key not in self.harms

    def trouble_in(self, keys: Container[int]) -> Trouble | None:
        """Pages that gave no answer have no say, nor have those that the owner excluded."""
        mute = {key for key, one in self.outcomes.items() if one.status in (None, Status.EXCLUDED)}
        pages = [page.address for key, page in self.memory.pages.items() if key in keys and key not in mute]
        return trouble_in(pages, self.harms, self.outcomes, self.site.root)
