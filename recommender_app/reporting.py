"""How a job tells whoever started it how far it is, or why it stopped."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]  # stage, units done, units in all


class JobError(Exception):
    """A job cannot go on, for a reason that the message explains to a webmaster."""


def silent(stage: str, done: int, total: int | None) -> None:
    pass
