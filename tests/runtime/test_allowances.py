import time
from collections import Counter
from itertools import count
from threading import Thread

import pytest

from recommender_app.models import Refusal, View, ViewRow
from recommender_app.runtime import allowances as limits
from recommender_app.runtime.allowances import Allowances, Verdict
from recommender_app.runtime.allowances_file import AllowancesFile
from recommender_app.runtime.faults import Faults
from recommender_app.runtime.keeper import Keeper
from recommender_app.runtime.recording import SpooledView, store_views
from recommender_app.runtime.spool import Spool
from recommender_app.store.folder import private_folder

HEAVY = 999_999
NUMBERS = count(1)


def new_session(**fields):
    number = next(NUMBERS)
    return ViewRow(number, number, 0, number)._replace(**fields)


def judged(allowances, clients, **fields):
    allowances.prepare(clients)
    return Counter(allowances.judge(new_session(**fields), client) for client in clients)


@pytest.fixture
def crowded():
    allowances = Allowances()
    judged(allowances, range(1, 101))
    return allowances


@pytest.mark.parametrize("proxies", [1, 2, 4, 5, 30])
def test_proxies_that_share_all_traffic_lose_none(proxies):
    assert judged(Allowances(), [*range(1, proxies + 1)] * 300) == {Verdict.COUNTS: 300 * proxies}


def test_client_may_add_more_on_a_busier_site(crowded):
    quiet = judged(crowded, [HEAVY] * 100)[Verdict.COUNTS]
    judged(crowded, range(1000, 11_000))
    assert 5 <= quiet < quiet + judged(crowded, [HEAVY] * 100)[Verdict.COUNTS] <= 30


def test_views_of_one_client_are_refused_in_the_end(crowded, monkeypatch):
    monkeypatch.setattr(limits, "MOST_SET_ASIDE", 50)
    found = judged(crowded, [HEAVY] * 100)
    assert found[Verdict.SET_ASIDE] == 50
    assert found[Verdict.REFUSED] == crowded.refused.total() == 50 - found[Verdict.COUNTS]


def test_clicks_on_one_tip_count_only_so_often(crowded):
    rows = [new_session(session=0, shown="7,8") for _ in range(40)]
    assert {crowded.judge(row, HEAVY) for row in rows} == {Verdict.COUNTS}
    verdicts = [crowded.judge(row._replace(clicks=2), HEAVY) for row in rows for _ in range(3)]
    assert verdicts == [Verdict.COUNTS] * 30 + [Verdict.SET_ASIDE] * 90


def test_memory_is_bounded_and_the_heavy_client_is_not_forgotten(crowded, monkeypatch):
    monkeypatch.setattr(limits, "MOST_REMEMBERED", 400)
    judged(crowded, [HEAVY] * 100)
    for start in range(1000, 1200, 20):
        judged(crowded, range(start, start + 20))
        assert max(map(len, (crowded.used, crowded.lengths, crowded.verdicts))) < 600
    assert judged(crowded, [HEAVY] * 100)[Verdict.COUNTS] <= 2


def test_next_keeper_goes_on_and_the_next_day_forgets_the_clients(monkeypatch):
    first = AllowancesFile()
    judged(first.to_change(), [*range(1, 101), *[HEAVY] * 20])
    first.save()
    assert judged(AllowancesFile().to_change(), [HEAVY] * 20) == {Verdict.SET_ASIDE: 20}
    tomorrow = time.time() + 86_400 + 3600
    monkeypatch.setattr("time.time", lambda: tomorrow)
    AllowancesFile().save_if_due()
    assert not AllowancesFile().to_change().used
    assert judged(AllowancesFile().to_change(), [HEAVY] * 20)[Verdict.COUNTS] == 5


@pytest.mark.parametrize("content", [b"", b"damaged", b"PK\x03\x04 cut off"])
def test_damaged_file_starts_the_day_anew(content):
    (private_folder() / "allowances.npz").write_bytes(content)
    assert judged(AllowancesFile().to_change(), [1]) == {Verdict.COUNTS: 1}


def test_batch_that_is_stored_twice_is_counted_once(db):
    allowances, batch = Allowances(), [SpooledView(new_session(session=0)) for _ in range(520)]
    for _ in range(2):
        store_views(batch, allowances)
    assert (View.objects.count(), Refusal.objects.get().views) == (500, 20)


def test_recycled_keeper_renews_no_allowance(transactional_db):
    for clients in ([*range(1, 21), *[HEAVY] * 20], [HEAVY] * 20):
        views = Spool("views", private_folder)
        for client in clients:
            views.add(SpooledView(new_session(), client=client))
        views.close()
        keeper = Thread(target=Keeper(views, Faults(Spool("faults", private_folder))).hand_in)
        keeper.start()
        keeper.join()
    assert (View.objects.count(), View.objects.filter(set_aside=False).count()) == (60, 28)
