"""What a job says: English for a terminal, and a stored form that a screen reads in its reader's language."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any, Self

from django.utils import translation
from django.utils.formats import date_format, number_format
from django.utils.functional import Promise

from recommender_app.progress import for_history


class Words(str):
    """English text that remembers how it was made. An operation on strings, such as an f-string, forgets."""

    stored: Any

    def __str__(self) -> Self:
        """So that it survives as the message of an exception."""
        return self


def words(template: str, /, **values: object) -> Words:
    """Import this as `_`, where makemessages finds it. An int is a count, and a float is a share."""
    english = {name: _english(value) for name, value in values.items()}
    stored = {"template": template, "values": {name: stored_form(value) for name, value in values.items()}}
    return _made(template % english if values else template, stored)


def label(lazy: object) -> Words:
    """The words of a lazy translation, such as the label of a choice."""
    return words(_english(lazy))


def joined(separator: str, parts: Iterable[str]) -> Words:
    listed = list(parts)
    return _made(separator.join(listed), {"separator": separator, "parts": list(map(stored_form, listed))})


def either(terminal: str, screen: str) -> Words:
    """For advice that names an option in a terminal, and a field or a button on a screen."""
    return _made(terminal, stored_form(screen))


def stored_form(value: object) -> Any:
    """As JSON, without what is for one terminal only."""
    match value:
        case Words():
            return value.stored
        case Promise():
            return label(value).stored
        case date():
            return {"date": value.isoformat()}
        case Path():
            return for_history(value.name)
        case int() | float():
            return value
    text = str(value)
    return text.stored if isinstance(text, Words) else for_history(text)


def translated(stored: Any) -> str:
    match stored:
        case {"template": template, "values": values}:
            text = translation.gettext(template)
            return text % {name: translated(value) for name, value in values.items()} if values else text
        case {"separator": separator, "parts": parts}:
            return str(separator.join(filter(None, map(translated, parts))))
        case {"date": day}:
            return date_format(date.fromisoformat(day))
        case int():
            return number_format(stored, force_grouping=True)
        case float():
            return f"{number_format(f'{stored * 100:.1f}', 1)}%"
    return str(stored)


def _english(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.1%}"
    with translation.override(None):
        return str(value)


def _made(english: str, stored: Any) -> Words:
    made = Words(english)
    made.stored = stored
    return made
