"""Cuts lines into fields. A layout turns `number` and `line` into the columns of `fields.requests`."""

import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from recommender_app.catalogue.files import refusal
from recommender_app.importing.logs import fields
from recommender_app.progress import JobError
from recommender_app.words import either
from recommender_app.words import words as _

LINE = pl.col("line")
QUOTED = r'(?:[^"\\]|\\.)*'
LISTED = r"[^ ,]+(?:, *[^ ,]+)*"
# Each next character decides the way through this pattern, which makes it several times as fast. Keep it so.
HEAD = rf"^(?P<first>{LISTED}) +(?P<second>{LISTED}) (?P<rest>[^\[]*)\[(?P<stamp>[^\]]*)\] $"
BETWEEN_QUOTES = ["head", "request", "outcome", "referrer", "space", "browser", "extra"]
# In nginx's stock format X-Forwarded-For comes next. An address with a port is rather the upstream server's.
FORWARDED = r'^ "([0-9.]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*)[,"]'
# Where syslog or Docker has put its own words in front, the client is among those taken for the user's name.
AFTER_PREFIX = r"(?:(?P<late_host>[^ ]+\.[^ ]+:[0-9]+) )?(?P<late_client>[^ ]*[^ -]) - [^ ]+ $"
FIELDS_DIRECTIVE = "#Fields:"


class Layout:
    time_pattern: str | None = None
    has_statuses = True

    def parse(self, lines: pl.DataFrame) -> pl.DataFrame:
        raise NotImplementedError


def detect(path: Path, first_lines: list[str]) -> Layout:
    if any(line.startswith(FIELDS_DIRECTIVE) for line in first_lines):
        return W3c(path)
    if re.match(r"\s*\[\s*\{", "".join(first_lines)):
        terminal = f"{path} is one JSON array. Write one object a line, as jq -c '.[]' does."
        screen = _(
            "%(file)s is one JSON array. Export the log again, with one object on each line.", file=path
        )
        raise JobError(either(terminal, screen))
    objects = sum(line.lstrip().startswith("{") for line in first_lines)
    return JsonLines() if objects > sum('] "' in line for line in first_lines) else Common()


class Common(Layout):
    """Common and Combined, with or without a host in front and more fields behind."""

    def parse(self, lines: pl.DataFrame) -> pl.DataFrame:
        outcome, is_combined = pl.col("outcome"), pl.col("is_combined")
        is_whole = (
            pl.when(is_combined)
            .then(pl.col("extra").is_not_null())
            .otherwise(outcome.str.contains("^ [0-9]{3} "))
        )
        has_host = pl.col("rest").str.starts_with("- ") & (pl.col("rest") != "- ")
        cut = _groups(_cut_at_quotes(lines), "rest", AFTER_PREFIX).with_columns(
            is_combined=outcome.str.contains("^ [0-9]{3} [^ ]+ $") & pl.col("referrer").is_not_null()
        )
        named = cut.with_columns(
            host=pl.when(has_host).then("first").otherwise("late_host"),
            remote_addr=pl.when(has_host).then("second").otherwise(pl.coalesce("late_client", "first")),
            time_local=pl.when(is_whole).then("stamp"),
            status=outcome.str.slice(1, 3),
            http_user_agent=pl.when(is_combined).then("browser"),
            http_x_forwarded_for=pl.col("extra").str.extract(FORWARDED),
        )
        found = fields.requests(named).collect()
        # A Combined line that is cut off before its referrer looks like a whole Common one.
        if found["agent"].tail(2).is_null().to_list() == [False, True]:
            found[-1, "time"] = None
        return found


@dataclass
class Custom(Layout):
    pattern: str
    time_pattern: str | None = None

    def parse(self, lines: pl.DataFrame) -> pl.DataFrame:
        named = _groups(lines.lazy(), "line", self.pattern)
        if self.time_pattern:
            named = named.with_columns(msec=pl.concat_str(pl.col("^clock_.*$"), separator=" "))
        return fields.requests(named).collect()


class JsonLines(Layout):
    """Finds keys at any depth by pattern: a JSON parser stops at a cut line, and at nginx's \\x."""

    def parse(self, lines: pl.DataFrame) -> pl.DataFrame:
        keys = [f'"{name}"' for name in fields.FIELD_OF]
        present = lines["line"].str.extract_many(keys, overlapping=True).explode().drop_nulls().unique()
        whole = pl.when(LINE.str.contains(r"^\s*\{.*\}\s*$")).then(LINE)
        values = {key.strip('"'): _json_value(whole, key) for key in present}
        self.has_statuses = any(fields.FIELD_OF[name] == "status" for name in values)
        found = fields.requests(lines.lazy().with_columns(**values))
        return found.with_columns(pl.col("agent").fill_null("")).collect()  # a header not sent has no key


class W3c(Layout):
    def __init__(self, path: Path) -> None:
        self.path, self.directive = path, ""

    def parse(self, lines: pl.DataFrame) -> pl.DataFrame:
        directive = pl.when(LINE.str.starts_with(FIELDS_DIRECTIVE)).then(LINE).forward_fill()
        lines = lines.with_columns(directive=directive.fill_null(pl.lit(self.directive)))
        self.directive = lines["directive"][-1]
        return pl.concat(map(self._parse_alike, lines.partition_by("directive"))).sort("number")

    def _parse_alike(self, lines: pl.DataFrame) -> pl.DataFrame:
        spelling = {name.lower(): name for name in fields.FIELD_OF}
        names = [spelling.get(name, name) for name in lines["directive"][0].lower().split()[1:]]
        if names and (need := fields.missing(names) or ("the date" if "date" not in names else None)):
            lack = _("%(header)s lacks %(need)s", header=FIELDS_DIRECTIVE, need=need)
            raise refusal(self.path, lines["number"][0], lack)
        entries = lines["line"].filter(~lines["line"].str.starts_with("#"))
        has_tabs = entries.str.contains("\t", literal=True).sum() * 2 >= entries.len()
        cells = pl.col("cells").list
        values = {
            name: pl.when(cells.len() == len(names)).then(cells.get(place, null_on_oob=True))
            for place, name in enumerate(names)
            if name in fields.FIELD_OF
        }
        split = lines.lazy().with_columns(
            cells=LINE.str.strip_chars_end().str.split("\t" if has_tabs else " ")
        )
        found = fields.requests(split.with_columns(**values))
        return (_from_cloudfront(found) if has_tabs else _from_iis(found)).collect()


def _from_cloudfront(found: pl.LazyFrame) -> pl.LazyFrame:
    """CloudFront percent-encodes every field, also what was encoded already."""
    return found.with_columns(
        pl.col("url").str.replace_all(r"%25([0-9A-Fa-f]{2})", "%${1}"),
        pl.col("agent", "forwarded").str.replace_all(r"%(25)?20", " "),
    )


def _from_iis(found: pl.LazyFrame) -> pl.LazyFrame:
    return found.with_columns(pl.col("agent", "forwarded").str.replace_all(r"\+|%20", " "))


def _cut_at_quotes(lines: pl.DataFrame) -> pl.LazyFrame:
    """Faster than one pattern for the whole line."""
    parts = LINE.str.replace_many(["\\\\", '\\"'], ["%5C", "%22"]).str.splitn('"', len(BETWEEN_QUOTES))
    cut = lines.lazy().with_columns(parts=parts.struct.rename_fields(BETWEEN_QUOTES)).unnest("parts")
    return _groups(cut, "head", HEAD)


def _groups(lines: pl.LazyFrame, column: str, pattern: str) -> pl.LazyFrame:
    return lines.with_columns(groups=pl.col(column).str.extract_groups(pattern)).unnest("groups")


def _json_value(line: pl.Expr, key: str) -> pl.Expr:
    """A string, a number, or the first in a list, as Caddy writes headers."""
    return line.str.extract(rf'{re.escape(key)}\s*:\s*\[?\s*("{QUOTED}|[0-9][0-9.e+]*)').str.strip_prefix('"')
