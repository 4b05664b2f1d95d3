"""Fits a log's sessions to what earlier imports stored.

Nothing that is stored derives from a client, so a view is known only by its second and its page, and a
session only by its views.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from django.db import transaction

from recommender_app.engine.arrays import Ints
from recommender_app.importing.views import COLUMNS, earlier_twins, fetch, mixed, taking_turns
from recommender_app.models import View, database

JOINS_PER_BATCH = 200
SESSION, SECOND, SPOT = pl.col("session"), pl.col("second"), pl.col("spot")


class Merge(NamedTuple):
    rows: pl.DataFrame  # the new views
    joins: pl.DataFrame  # stored sessions that turn out to be part of another: `stored` and `home`


def merge(views: pl.DataFrame) -> Merge:
    """Takes views in order of session and time."""
    found = _in_order_of_content(_with_steps(_with_spots(views)))
    stored = _with_spots(_stored_during(views["time"].to_numpy())).drop("page")
    links = _with_homes(_links(found, stored))
    found = found.join(
        links.select("session", "home").unique(), on="session", how="left", maintain_order="left"
    )
    joins = links.select("stored", "home").filter(pl.col("stored") != pl.col("home")).unique()
    stored = stored.select("spot", home=SESSION.replace(joins["stored"], joins["home"]))
    return Merge(_rows(_without_stored(found, stored), stored), joins)


def join_sessions(joins: pl.DataFrame) -> None:
    for batch in taking_turns(joins.iter_slices(JOINS_PER_BATCH)):
        with transaction.atomic(database()):
            for stored, home in batch.iter_rows():
                View.objects.filter(session=stored).update(session=home)


def _stored_during(times: Ints) -> pl.DataFrame:
    # Keys from logs are negative. A CSV's views must stay in their sessions, by which they are known.
    views = View.objects.filter(imported=True, key__lt=0)
    span = (times.min() // 1000 * 1000, times.max() // 1000 * 1000 + 999) if len(times) else (0, 0)
    return fetch(views.filter(time__range=span), ("session", "time", "page"))


def _with_spots(views: pl.DataFrame) -> pl.DataFrame:
    """A spot is one page in one second."""
    seconds = views["time"].to_numpy() // 1000
    return views.select("session", "page", second=seconds, spot=mixed(seconds, views["page"].to_numpy()))


def _with_steps(found: pl.DataFrame) -> pl.DataFrame:
    """Views within one second keep their order by a millisecond each."""
    row = pl.int_range(pl.len(), dtype=pl.Int32)
    opens = (SESSION.ne_missing(SESSION.shift())) | (SECOND.shift() != SECOND)
    return found.with_columns(step=row - (row * opens).cum_max())


def _in_order_of_content(found: pl.DataFrame) -> pl.DataFrame:
    """Session numbers follow the clients' hashes. This order, and so every id, owes them nothing."""
    return found.sort((SPOT // 2**16).sum().over("session"), "session", maintain_order=True)


def _links(found: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """Pairs of a found session and a stored one of the same visit."""
    if stored.is_empty():
        return _pairs(found.clear(), stored)
    sure = _agreeing(_pairs(found.filter(SPOT.is_unique()), stored.filter(SPOT.is_unique())), found, stored)
    found = found.join(sure, on="session", how="anti", maintain_order="left")
    stored = stored.join(sure, left_on="session", right_on="stored", how="anti")
    # Visitors who shared all their spots with others: one partner each is as good as another.
    likely = _agreeing(_pairs(found, _in_order_of_content(stored)), found, stored).sort("session", "stored")
    return pl.concat(
        [sure, likely.filter(SESSION.is_first_distinct() & pl.col("stored").is_first_distinct())]
    )


def _pairs(found: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    ours = found.select("session", turn=_turns(found, "spot"))
    theirs = stored.select(stored="session", turn=_turns(stored, "spot"))
    return ours.join(theirs, on="turn").select("session", "stored").unique()


def _agreeing(pairs: pl.DataFrame, found: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """Leaves out chance meetings: while the found session lasted, the stored one was somewhere else."""
    spans = found.group_by("session").agg(first=SECOND.min(), last=SECOND.max())
    elsewhere = (
        pairs.join(spans, on="session")
        .join(stored, left_on="stored", right_on="session")
        .filter(SECOND.is_between("first", "last"))
        .select("session", "stored", "spot")
        .join(found.select("session", "spot"), on=["session", "spot"], how="anti")
    )
    return pairs.join(elsewhere, on=["session", "stored"], how="anti")


def _with_homes(links: pl.DataFrame) -> pl.DataFrame:
    """Gives all sessions that hang together the lowest stored id among them."""
    links = links.with_columns(home="stored")
    while True:
        lower = links.with_columns(pl.col("home").min().over("session"))
        lower = lower.with_columns(pl.col("home").min().over("stored"))
        if lower.equals(links):
            return links
        links = lower


def _without_stored(found: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """Each stored view cancels one found view at its spot, if possible in its own session."""
    for identity in (["spot", "home"], ["spot"]):
        if len(stored):
            ours, theirs = _turns(found, *identity), _turns(stored, *identity)
            found, stored = (
                found.filter(~ours.is_in(theirs.implode())),
                stored.filter(~theirs.is_in(ours.implode())),
            )
    return found


def _rows(new: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    spots, taken = new["spot"].to_numpy(), np.sort(stored["spot"].to_numpy())
    already = np.searchsorted(taken, spots, "right") - np.searchsorted(taken, spots)
    new = new.with_columns(key=mixed(spots, already, earlier_twins(spots)))
    rows = new.with_columns(
        session=pl.coalesce("home", pl.col("key").first().over("session")),
        key=-1 - pl.col("key"),
        time=SECOND * 1000 + pl.col("step"),
    )
    return rows.select(COLUMNS).sort("session", "time")


def _turns(views: pl.DataFrame, *names: str) -> pl.Series:
    """A hash of these columns and of how many rows had the same before."""
    identity = mixed(*(views[name].fill_null(-1).to_numpy() for name in names))
    return pl.Series(mixed(identity, earlier_twins(identity)))
