"""How a job tells whoever started it how far it is, or why it stopped."""

import re
from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]  # stage, units done, units in all


class JobError(Exception):
    """A job cannot go on, for a reason that the message explains to a webmaster."""


def silent(stage: str, done: int, total: int | None) -> None:
    pass


def for_this_terminal(text: str) -> str:
    """Marks a part of a message that may name a private address, so that the job's history leaves it out."""
    return f"«{text.replace('»', '')}»"


def for_history(message: str) -> str:
    return re.sub(r"(, such as)? ?«[^»]*»", "", message).replace("\0", "").encode(errors="replace").decode()
