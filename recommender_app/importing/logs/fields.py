"""What servers call the parts of a request, and one set of columns for all of them."""

from collections.abc import Collection

import polars as pl

from recommender_app.words import words as _

# In order of preference: nginx's variables, W3C's fields, and the keys of Caddy, Traefik and others.
NAMES = {
    "address": "client_ip remote_addr remote_ip c-ip ClientHost ClientAddr clientip client_addr client ip",
    "forwarded": "http_cf_connecting_ip Cf-Connecting-Ip http_x_forwarded_for X-Forwarded-For "
    "x-forwarded-for request_X-Forwarded-For cs(X-Forwarded-For) x_forwarded_for proxy_add_x_forwarded_for "
    "forwarded_for xff http_x_real_ip X-Real-Ip",
    "agent": "http_user_agent cs(User-Agent) User-Agent request_User-Agent user_agent userAgent "
    "useragent agent ua",
    "time": "msec time_iso8601 time_local StartUTC StartLocal ts @timestamp timestamp time",
    "date": "date",
    "request": "request",
    "method": "request_method cs-method RequestMethod method verb",
    "url": "request_uri RequestPath cs-uri url",
    "path": "cs-uri-stem uri document_uri request_path path",
    "query": "cs-uri-query args query_string query",
    "status": "status sc-status DownstreamStatus status_code statusCode response_status response",
    "host": "x-host-header http_host host cs-host cs(Host) RequestHost RequestAddr vhost server_name",
    "purpose": "http_sec_purpose Sec-Purpose request_Sec-Purpose http_purpose Purpose",
}
FIELD_OF = {name: field for field, names in NAMES.items() for name in names.split()}
NOTHING = pl.lit(None, pl.String)


def missing(names: Collection[str]) -> str | None:
    """What a log with these fields lacks for an import."""
    fields = {FIELD_OF.get(name) for name in names}
    needs = {
        _("the client's address"): {"address", "forwarded"},
        _("the time"): {"time"},
        _("the requested address"): {"request", "url", "path"},
    }
    return next((need for need, enough in needs.items() if not fields & enough), None)


def requests(named: pl.LazyFrame) -> pl.LazyFrame:
    """From a server's names to ours. `agent` is empty if none was sent, and null if none is logged."""
    names = named.collect_schema().names()
    sources = {field: [name for name in NAMES[field].split() if name in names] for field in NAMES}
    words = pl.col("request").str.splitn(" ", 3).struct.rename_fields(["verb", "target", "protocol"])
    is_logged = pl.any_horizontal(False, *(pl.col(name).is_not_null() for name in sources["agent"]))
    columns = named.select(
        "number", "line", has_agent=is_logged, **{field: _first(sources[field]) for field in NAMES}
    )
    query = pl.col("query").str.strip_prefix("?")
    return (
        columns.with_columns(words.alias("words"))
        .unnest("words")
        .select(
            *("number", "line", "address", "forwarded", "host", "purpose"),
            agent=pl.when("has_agent").then(pl.col("agent").fill_null("")),
            time=_with_date(pl.col("time")) if sources["date"] else "time",
            method=pl.coalesce("method", pl.when(pl.col("target").is_not_null()).then("verb"), pl.lit("GET")),
            url=pl.coalesce("url", "target", pl.col("path") + ("?" + query).fill_null(""), "verb"),
            status=pl.col("status").cast(pl.Float32, strict=False).cast(pl.Int16, strict=False)
            if sources["status"]
            else pl.lit(200, pl.Int16),
        )
    )


def _first(names: list[str]) -> pl.Expr:
    values = [pl.when((pl.col(name) != "-") & (pl.col(name) != "")).then(name) for name in names]
    return pl.coalesce(values) if values else NOTHING


def _with_date(time: pl.Expr) -> pl.Expr:
    return pl.when(time.str.contains(r"^[0-9]+:")).then(pl.col("date") + " " + time).otherwise(time)
