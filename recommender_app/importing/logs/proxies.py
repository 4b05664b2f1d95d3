"""Notices a log that names a proxy in place of the visitors."""

import polars as pl

from recommender_app.progress import JobError
from recommender_app.words import either, joined
from recommender_app.words import words as _

NEARLY_ALL = 0.9
CROWD = 5  # agents at one address within an hour
FEW_ADDRESSES = 10
HOUR = 3_600_000


def refuse_if_proxied(name: object, views: pl.DataFrame) -> None:
    if _has_one_address(views) or _has_crowded_addresses(views):
        finding = _(
            "Nearly every view in %(file)s comes from the same few addresses. These must be a proxy or a "
            "load balancer, so visitors cannot be told apart. Import the proxy's own log, or have the server "
            "log the visitor's address (nginx: real_ip_header; Apache: mod_remoteip).",
            file=name,
        )
        advice = either(
            "If the lines hold X-Forwarded-For already, say where with --log-format.",
            _("If the lines hold X-Forwarded-For already, say where under “Log format”."),
        )
        raise JobError(joined(" ", [finding, advice]))


def _has_one_address(views: pl.DataFrame) -> bool:
    counts = views["address"].value_counts(sort=True)
    if counts["count"][0] < NEARLY_ALL * len(views):
        return False
    agents = views["agent"].filter(views["address"] == counts["address"].head(1)).n_unique()
    return agents > 1 or len(counts) < FEW_ADDRESSES  # or else it is one crawler among real visitors


def _has_crowded_addresses(views: pl.DataFrame) -> bool:
    visits = views.select(place=pl.col("address") ^ (pl.col("time") // HOUR).hash(), agent="agent")
    crowds = visits.unique()["place"].value_counts().filter(pl.col("count") >= CROWD)
    return len(visits.join(crowds, on="place", how="semi")) >= NEARLY_ALL * len(views)
