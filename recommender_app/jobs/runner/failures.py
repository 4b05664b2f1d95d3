"""Says why a job failed."""

from logging import getLogger

from django.db import Error

from recommender_app.progress import JobError
from recommender_app.words import either
from recommender_app.words import words as _

# Trouble with the disk or the database is no bug of ours, so a traceback would not help.
EXPECTED = (JobError, OSError, Error)


def cause_of(error: BaseException) -> str:
    if isinstance(error, JobError):
        return str(error)
    if isinstance(error, OSError):
        return _("The system reported an error: %(error)s", error=error)
    if isinstance(error, Error):
        first_line = str(error).partition("\n")[0]  # the others may quote stored data
        return _("The database reported an error: %(error)s", error=first_line)
    name = type(error).__name__
    advice = _("The job met an unexpected error (%(name)s). The server's log has the details.", name=name)
    return either(f"{name}. See the log.", advice)


def explain(error: Exception) -> str:
    """The cause, for a caller that goes on. A bug is logged with its traceback."""
    if not isinstance(error, EXPECTED):
        getLogger("recommender_app").error("A job of Kijk ook failed.", exc_info=error)
    return cause_of(error)
