"""Cuts views into sessions, and tells those of crawlers that pose as browsers."""

import polars as pl

from recommender_app.engine.data.sessions import session_openers
from recommender_app.importing.logs.sieve import ROBOTS_TXT

MOST_VIEWS_A_MINUTE = 20
MOST_VIEWS_A_SESSION = 200
SESSION, TIME = pl.col("session"), pl.col("time")


def cut(views: pl.DataFrame) -> pl.DataFrame:
    """Swaps each client for a session number. Views at the same time keep their order."""
    views = views.with_columns(client=pl.col("address") ^ (pl.col("agent") // 2)).drop("address", "agent")
    ordered = views.sort("client", "time", maintain_order=True)
    opens = session_openers(ordered["client"].to_numpy(), ordered["time"].to_numpy())
    return ordered.with_columns(session=pl.Series(opens).cum_sum()).drop("client")


def are_repeats(views: pl.DataFrame) -> pl.Series:
    """Such as the lines that overlapping files share."""
    identity = SESSION.hash(1) ^ (TIME // 1000).hash(2) ^ pl.col("page").hash(3)
    return views.select(~identity.is_first_distinct()).to_series()


def are_crawled(views: pl.DataFrame) -> pl.Series:
    """Judged for each session by itself, so that the verdict does not depend on the other files."""
    is_hasty = _follows(MOST_VIEWS_A_MINUTE) & (TIME.diff(MOST_VIEWS_A_MINUTE) < 60_000)
    suspect = is_hasty | _follows(MOST_VIEWS_A_SESSION) | (pl.col("page") == ROBOTS_TXT)
    return views.select(SESSION.is_in(SESSION.filter(suspect).implode())).to_series()


def _follows(views: int) -> pl.Expr:
    return SESSION.shift(views) == SESSION
