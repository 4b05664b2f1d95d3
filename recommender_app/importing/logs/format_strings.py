"""Makes a layout of an nginx log_format or an Apache LogFormat."""

import re

import polars as pl

from recommender_app.importing.logs import fields
from recommender_app.importing.logs.layouts import QUOTED, Custom
from recommender_app.progress import JobError
from recommender_app.words import either, joined
from recommender_app.words import words as _

FORMAT = either("--log-format", _("The log format"))
LONGEST_FORMAT = 4000
NICKNAMES = {"common", "combined", "vhost_combined", "main"}  # found without help
STRING = rf"""'((?:[^'\\]|\\.)*)'|"({QUOTED})\""""
AS_IN_CONFIG = re.compile(
    rf"""(log_format|LogFormat|CustomLog)\s|escape=|(\w+\s+)?'|"{QUOTED}"[\s\w;]*$""", re.I
)
NGINX_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
APACHE_DIRECTIVE = re.compile(r"%[<>!\d,]*(?:\{([^}]*)\})?[<>]?(\^t[io]|[a-zA-Z%])")
APACHE_NAMES = {
    "a": "client_ip",
    "h": "remote_addr",
    "m": "request_method",
    "q": "query_string",
    "r": "request",
    "s": "status",
    "u": "remote_user",
    "U": "uri",
    "v": "server_name",
    "V": "host",
}
ADDRESS = r"[0-9A-Za-z_.:%\[\]-]*"
SHAPES = {
    "address": rf"{ADDRESS}(?:, *{ADDRESS})*",
    "forwarded": rf"{ADDRESS}(?:, *{ADDRESS})*",
    "host": ADDRESS,
    "status": r"[0-9]{3}",
    "time": r"[0-9][0-9A-Za-z/:.+-]*(?: [+-][0-9]{4})?",
    "path": r"[^?]*?",
    "request": r"[^ ]*(?: [^ ]+(?: HTTP/[0-9.]+)?)?",
}


def layout_of(pasted: str) -> Custom | None:
    if pasted.strip().lower() in NICKNAMES:
        return None
    if len(pasted) > LONGEST_FORMAT:
        raise JobError(
            _(
                "%(format)s is longer than the limit of %(most)s characters.",
                format=FORMAT,
                most=LONGEST_FORMAT,
            )
        )
    text = _unquoted(pasted)
    literals, names = _nginx_parts(text) if NGINX_VARIABLE.search(text) else _apache_parts(text)
    clocks = [name for name in names if "%" in name]
    if need := fields.missing([*names, *(["time"] if clocks else [])]):
        advice = either(
            "Give the whole nginx log_format or Apache LogFormat, "
            "in quotes that keep the shell from filling in its variables.",
            _("Paste the whole nginx log_format or Apache LogFormat, or leave the field empty."),
        )
        raise JobError(joined(" ", [_("%(format)s lacks %(need)s.", format=FORMAT, need=need), advice]))
    return Custom(_pattern(literals, names), _checked(" ".join(clocks)) if clocks else None)


def _unquoted(pasted: str) -> str:
    text = re.sub(r"\\\r?\n", "", pasted).strip()
    if AS_IN_CONFIG.match(text):
        pieces = [single or double for single, double in re.findall(rf"{STRING}|#.*", text)]
        text = "".join(pieces[-1:] if text.lower().startswith("customlog") else pieces)
    return re.sub(r"""\\(["'\\tn])""", lambda escape: {"t": "\t", "n": ""}.get(escape[1], escape[1]), text)


def _nginx_parts(text: str) -> tuple[list[str], list[str]]:
    """The names of the variables, and the text before, between and after them."""
    parts = NGINX_VARIABLE.split(text)
    return parts[::3], [
        (braced or bare).lower() for braced, bare in zip(parts[1::3], parts[2::3], strict=True)
    ]


def _apache_parts(text: str) -> tuple[list[str], list[str]]:
    """Directives go by nginx's names, and a time of the site's own by its strftime pattern."""
    parts = APACHE_DIRECTIVE.split(text)
    literals, names = [parts[0]], []
    for argument, letter, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if letter == "%":
            literals[-1] += "%" + after
            continue
        argument = re.sub(r"^(begin|end):?", "", argument or "")
        if letter == "t" and not argument:
            literals[-1], after = literals[-1] + "[", "]" + after
        names.append(_apache_name(argument, letter))
        literals.append(after)
    return literals, names


def _apache_name(argument: str, letter: str) -> str:
    if letter == "i":
        return "http_" + re.sub(r"\W", "_", argument.lower())
    if letter == "t":
        return "time" if argument in ("", "sec", "msec", "usec", "%s") else argument
    return "remote_ip" if letter == "a" and argument else APACHE_NAMES.get(letter, "")


def _pattern(literals: list[str], names: list[str]) -> str:
    pattern = "^" + pl.escape_regex(literals[0])
    for place, (name, after) in enumerate(zip(names, literals[1:], strict=True)):
        shape = _shape(name, literals[place], after)
        if "%" in name:
            shape = f"(?P<clock_{place}>{shape})"
        elif name in fields.FIELD_OF and name not in names[:place]:
            shape = f"(?P<{name}>{shape})"
        pattern += shape + pl.escape_regex(after)
    return pattern + (r"(?:\s.*)?$" if literals[-1] else r"\s*$")


def _shape(name: str, before: str, after: str) -> str:
    if "%" in name:
        return r"\s?[0-9A-Za-z:/+-]+".join(map(pl.escape_regex, re.split(r"%[-_:]?.", name)))
    if before.endswith('"') and after.startswith('"'):
        return QUOTED
    if name in ("uri", "document_uri") and not after:  # the query comes next
        return r'[^?\s"|]*'
    if shape := SHAPES.get(fields.FIELD_OF.get(name, "")):
        return shape
    if name == "is_args":
        return r"\??"
    if after.startswith(" ") and not name.startswith(("http_", "sent_http_", "upstream_", "remote_user")):
        return "[^ ]*"
    return ".*?"


def _checked(time_pattern: str) -> str:
    try:
        pl.Series([""]).str.to_datetime(time_pattern, strict=False)
    except pl.exceptions.PolarsError as error:
        raise JobError(
            _(
                "%(format)s has a time that cannot be read back: %(time)s.",
                format=FORMAT,
                time=repr(time_pattern),
            )
        ) from error
    return time_pattern
