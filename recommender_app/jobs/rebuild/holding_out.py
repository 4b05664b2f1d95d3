"""The views that a rebuild leaves for the gate: a sample of the newest, which a later rebuild learns.

A sample, so that the model still knows the newest traffic. It is always the same sessions, so a model's
`unseen_since` says which views it has not seen.
"""

from recommender_app.engine.arrays import Bools
from recommender_app.engine.impressions import Table
from recommender_app.engine.storage import FORMAT
from recommender_app.models import State
from recommender_app.store.views import all_views, time_at

ONE_SESSION_IN = 8
NEWEST_SHARE = 0.2  # of all views
FEWEST_NEWEST, MOST_NEWEST = 400, 40_000  # of fewer views, the sample could show nothing


def unseen_since(views: int, newest: int) -> int:
    """The sample starts after this time. It is empty if there is no live model to compare with."""
    live, count = State.read().live, min(int(views * NEWEST_SHARE), MOST_NEWEST)
    if not live or live.format != FORMAT or count < FEWEST_NEWEST:
        return newest
    start = time_at(all_views().filter(time__lte=newest).order_by("-time"), count)
    return min(max(start, live.unseen_since), newest)


def is_held_out(views: Table, since: int) -> Bools:
    held_out: Bools = (views["time"] > since) & (views["session"] % ONE_SESSION_IN == 0)
    return held_out
