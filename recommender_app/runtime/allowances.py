"""Bounds what one session and one client add in a day. The keeper judges each view before it is stored."""

import time
from collections import Counter
from collections.abc import Iterable
from datetime import date
from enum import IntEnum
from itertools import islice
from math import sqrt

from recommender_app.models import ViewRow
from recommender_app.store.days import day_of

MOST_IN_SESSION = 500  # views that are stored
MOST_SET_ASIDE = 50_000  # views of one client that are stored though they do not count: a large school's day
FEWEST_CLIENTS = 5  # with fewer, they are taken for proxies that hide the visitors
USUAL_CLIENTS = 3  # a client may always add as much as this many usual ones
MOST_REMEMBERED = 50_000  # of each kind
EVERYONE = 0  # in the place of a client


class Verdict(IntEnum):
    COUNTS = 0
    SET_ASIDE = 1  # stored and in the totals, but left out of learning and experiments
    REFUSED = 2  # only counted


# What a client uses up, each with its page or 0, and how much of that it may use whatever the others do.
SESSIONS, VIEWS, VIEWS_OF_PAGE, CLICKS_ON_TIP, SET_ASIDE = range(5)
FREE = {SESSIONS: 5, VIEWS: 300, VIEWS_OF_PAGE: 10, CLICKS_ON_TIP: 10}
Use = tuple[int, int]


class Allowances:
    def __init__(self) -> None:
        self.day = _today().toordinal()
        self.clients = self.clients_before = 0  # today, and on the last day before that
        self.used: Counter[int] = Counter()  # by a hash of the client and the use
        self.lengths: Counter[int] = Counter()  # by session
        self.verdicts: dict[int, int] = {}  # by session, and by a hash of each view and click
        self.refused: Counter[date] = Counter()  # views that are not yet counted in the database

    def turn_day(self) -> bool:
        """Forgets every client when the day has changed, and says whether it has."""
        if self.day == (today := _today().toordinal()):
            return False
        self.day, self.clients, self.clients_before = today, 0, self.clients
        self.used, self.lengths, self.verdicts = Counter(), Counter(), {}
        return True

    def prepare(self, clients: Iterable[int]) -> None:
        """Call it before judging a batch, with the clients in that batch."""
        self.turn_day()
        self._forget_some()
        for client in set(clients):
            self.clients += client not in self.used
            self.used[client] += 1

    def judge(self, row: ViewRow, client: int) -> int:
        """A view that is reported again uses up nothing more, but for its new clicks."""
        view = hash((row.session, row.key))
        if (verdict := self.verdicts.get(view)) is None:
            verdict = self._judge_new(row, client)
        if row.clicks and not verdict and not self._take(client, self._new_clicks(row, view)):
            verdict = self.verdicts[row.session] = Verdict.SET_ASIDE
        self.verdicts[view] = verdict
        return verdict

    def _judge_new(self, row: ViewRow, client: int) -> Verdict:
        length = self.lengths[row.session] = self.lengths.get(row.session, 0) + 1
        if length <= MOST_IN_SESSION:
            uses = [(VIEWS, 0), (VIEWS_OF_PAGE, row.page_id), *([(SESSIONS, 0)] if length == 1 else [])]
            if row.session not in self.verdicts and self._take(client, uses):
                return Verdict.COUNTS
            # The rest of the session goes with it: a gap would look like a step that nobody took.
            self.verdicts[row.session] = Verdict.SET_ASIDE
            self.used[key := hash((client, SET_ASIDE))] += 1
            if self.used[key] <= MOST_SET_ASIDE:
                return Verdict.SET_ASIDE
        self.refused[day_of(row.time)] += 1
        return Verdict.REFUSED

    def _new_clicks(self, row: ViewRow, view: int) -> list[Use]:
        tips = [int(tip) for place, tip in enumerate(row.shown.split(",")) if row.clicks >> place & 1]
        new = [tip for tip in tips if hash((view, tip)) not in self.verdicts]
        self.verdicts.update((hash((view, tip)), Verdict.COUNTS) for tip in new)
        return [(CLICKS_ON_TIP, tip) for tip in new]

    def _take(self, client: int, uses: list[Use]) -> bool:
        """All of them or none."""
        used, keys = self.used, list[int]()
        for use in uses:
            own, total = hash((client, use)), hash((EVERYONE, use))
            if (mine := used.get(own, 0)) >= FREE[use[0]] and self._is_over(mine, used[total] - mine, use):
                return False
            keys += own, total
        for key in keys:
            used[key] = used.get(key, 0) + 1
        return True

    def _is_over(self, own: int, others: int, use: Use) -> bool:
        if max(self.clients, self.clients_before) < FEWEST_CLIENTS:
            return False
        others = max(others, 0)
        # Chance moves a count by about its root, so a quarter of that cannot decide an experiment.
        beside_others = max(sqrt(others) / 4, USUAL_CLIENTS * others / max(self.clients - 1, FEWEST_CLIENTS))
        return own + 1 > FREE[use[0]] + beside_others

    def _forget_some(self) -> None:
        """The clients and sessions that added most are the ones to remember."""
        kept = MOST_REMEMBERED // 2
        if len(self.used) > MOST_REMEMBERED:
            self.used = Counter(dict(self.used.most_common(kept)))
        if len(self.lengths) > MOST_REMEMBERED:
            self.lengths = Counter(dict(self.lengths.most_common(kept)))
        if len(self.verdicts) > MOST_REMEMBERED:
            self.verdicts = dict(islice(self.verdicts.items(), len(self.verdicts) - kept, None))


def _today() -> date:
    return day_of(int(time.time() * 1000))
