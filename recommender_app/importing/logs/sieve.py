"""Tells the page views in a log from its other lines."""

import re
from pathlib import Path
from urllib.parse import quote

import polars as pl
from django.utils.translation import gettext_noop

from recommender_app.conf import conf
from recommender_app.importing.logs import clock
from recommender_app.importing.logs.bots import Bots
from recommender_app.importing.logs.hosts import site_for
from recommender_app.importing.pages import PageFinder
from recommender_app.importing.summary import ImportSummary, outline

ROBOTS_TXT = 0  # in place of a page's id
COMMENT = gettext_noop("blank or a comment")
UNREADABLE = gettext_noop("cut off, or not in the log's format")
BAD_TIME = gettext_noop("in the future, or the time cannot be read")
OTHER_HOST = gettext_noop("for a host that is not in SITES")
ANSWERS = pl.Schema({"asked": pl.UInt64(), "page": pl.Int64(), "no_page": pl.String()})
MOST_ANSWERS = 300_000
ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))")
IP_ADDRESS = r"^\s*\[?([0-9]+(?:\.[0-9]+){3}|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*)"


class Sieve:
    def __init__(self, pages: PageFinder, site: str | None, summary: ImportSummary) -> None:
        self._pages, self._site, self._summary, self._bots = pages, site, summary, Bots()
        self._answers = ANSWERS.to_frame()

    def views(
        self, path: Path, lines: pl.DataFrame, time_pattern: str | None, has_agents: bool
    ) -> pl.DataFrame:
        """Takes `marked` lines. Gives each view's number, time and page, and its client as hashes."""
        lines = self._without(path, self._with_pages(lines), pl.coalesce("fault", "no_page"))
        bots = self._bots.among(lines["agent"]) + ([""] if has_agents else [])
        is_bot = pl.col("agent").is_in(pl.Series(bots, dtype=pl.String).implode())
        is_prefetch = pl.col("purpose").str.contains("^(prefetch|preview)")
        lines = self._without(
            path,
            lines,
            _reason({gettext_noop("from a bot"): is_bot, gettext_noop("a prefetch"): is_prefetch}),
        )
        lines = lines.with_columns(time=clock.milliseconds(lines["time"], time_pattern))
        lines = self._without(path, lines, _reason({BAD_TIME: pl.col("time").is_null()}))
        return lines.select(
            "number", "time", "page", address=_client().hash(), agent=pl.col("agent").fill_null("").hash()
        )

    def _with_pages(self, lines: pl.DataFrame) -> pl.DataFrame:
        if len(self._answers) > MOST_ANSWERS:
            self._answers = self._answers.clear()
        asked = lines.lazy().filter(pl.col("fault").is_null()).select("asked", "host", "url")
        new = asked.join(self._answers.lazy(), on="asked", how="anti").unique("asked").collect()
        self._answers.extend(self._answer(new))
        found = lines.select("asked").join(self._answers, on="asked", how="left", maintain_order="left")
        return lines.with_columns(found["page"], found["no_page"])

    def _answer(self, new: pl.DataFrame) -> pl.DataFrame:
        new = new.sort("host", "url")  # so that added pages get the same ids every time
        answers = list(map(self._page, new["host"].to_list(), new["url"].to_list()))
        pages = [page if isinstance(page, int) else None for page in answers]
        reasons = [page if isinstance(page, str) else None for page in answers]
        return pl.DataFrame({"asked": new["asked"], "page": pages, "no_page": reasons}, ANSWERS)

    def _page(self, host: str | None, url: str) -> int | str:
        site = self._site or site_for(host)
        if site is None:
            return OTHER_HOST
        if url == "/robots.txt":
            return ROBOTS_TXT
        return self._pages.find(ESCAPE.sub(_percent_encoded, url) if "\\" in url else url, site)

    def _without(self, path: Path, lines: pl.DataFrame, reason: pl.Expr) -> pl.DataFrame:
        reasons = lines.select(reason.alias("reason")).to_series()
        if reasons.null_count() == len(lines):
            return lines
        groups = reasons.to_frame().with_row_index().drop_nulls().group_by("reason")
        for why, first, count in groups.agg(pl.col("index").min(), pl.len()).sort("index").iter_rows():
            line = lines.row(first, named=True)
            detail = f"{line['method']} {line['status']} {line['host'] or ''}{line['url']}"
            if why in (COMMENT, UNREADABLE, BAD_TIME) or not re.match(r"[A-Z]+ \d+ \S*/\S*$", detail):
                detail = outline(line["line"])
            self._summary.skip(why, path, line["number"], detail, count)
        return lines.filter(reasons.is_null())


def marked(lines: pl.DataFrame) -> pl.DataFrame:
    """Adds what each line shows by itself. This needs no other batch, so another thread may do it."""
    url = pl.col("url") if conf().PAGE_PARAMETERS else pl.col("url").str.splitn("?", 2).struct[0]
    return lines.with_columns(url=url).with_columns(
        fault=_faults().cast(pl.String), asked=pl.col("url").hash(1) ^ pl.col("host").fill_null("").hash(2)
    )


def _faults() -> pl.Expr:
    status, line = pl.col("status"), pl.col("line")
    is_page = pl.col("url").ne_missing("/robots.txt")
    no_client = pl.col("address").is_null() & pl.col("forwarded").is_null()
    return _reason(
        {
            COMMENT: line.str.starts_with("#") | (line == ""),
            UNREADABLE: pl.col("time").is_null() | status.is_null(),
            # Asking for robots.txt gives a crawler away, also where there is none.
            gettext_noop("an error"): ((status >= 400) | (status < 100)) & is_page,
            gettext_noop("not a GET request"): (pl.col("method") != "GET") | pl.col("url").is_null(),
            gettext_noop("a redirect"): (status >= 300) & (status != 304) & is_page,
            gettext_noop("not a whole page"): (status != 200) & (status != 304) & is_page,
            gettext_noop("the client's address is missing"): no_client,
        }
    )


def _reason(conditions: dict[str, pl.Expr]) -> pl.Expr:
    reasons = pl.Enum(list(conditions))
    return pl.coalesce(pl.when(test).then(pl.lit(reason, reasons)) for reason, test in conditions.items())


def _client() -> pl.Expr:
    """The first address in a list, as the rest are proxies, and without its ever-changing port."""
    return pl.coalesce(
        *(pl.col(name).str.extract(IP_ADDRESS) for name in ("forwarded", "address")), "address"
    )


def _percent_encoded(escape: re.Match[str]) -> str:
    byte, code, letter = escape.groups()
    return f"%{byte}" if byte else quote(letter or chr(int(code, 16)), "/&=?", errors="replace")
