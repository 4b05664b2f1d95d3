"""Says why a job failed."""

from logging import getLogger

from django.db import Error

from recommender_app.progress import JobError

# Trouble with the disk or the database is no bug of ours, so a traceback would not help.
EXPECTED = (JobError, OSError, Error)


def cause_of(error: BaseException) -> str:
    if isinstance(error, JobError):
        return str(error)
    if isinstance(error, OSError):
        return f"The system reported an error: {error}"
    if isinstance(error, Error):
        first_line = str(error).partition("\n")[0]  # the others may quote stored data
        return f"The database reported an error: {first_line}"
    return f"{type(error).__name__}. See the log."


def explain(error: Exception) -> str:
    """The cause, for a caller that goes on. A bug is logged with its traceback."""
    if not isinstance(error, EXPECTED):
        getLogger("recommender_app").error("A job of Kijk ook failed.", exc_info=error)
    return cause_of(error)
