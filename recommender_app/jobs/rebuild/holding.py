"""An editor may go back to an earlier model. It then stays live until it is released."""

from recommender_app.jobs.rebuild.gate import has_excluded_pages
from recommender_app.models import State
from recommender_app.store import builds


def held_model() -> int | None:
    """Its number, unless it has to make way: it cannot be read, or would show a page that is excluded."""
    state = State.read()
    if not (state.holds_model and state.live):
        return None
    try:
        return None if has_excluded_pages(builds.load(state.live)) else state.live.pk
    except (ValueError, OSError):
        return None
