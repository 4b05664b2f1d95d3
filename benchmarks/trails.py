import random
from functools import cache

from recommender_app.engine.model import Model

STEPS = 20
LENGTHS = (1, 5, 20)


@cache
def live_model() -> Model:
    from recommender_app.models import State
    from recommender_app.store import builds

    build = State.read().live
    assert build
    return builds.load(build)


def walks(seed: int, count: int) -> list[list[int]]:
    """Visitors who land where others did, and then follow links to pages that are new to them."""
    model, dice = live_model(), random.Random(seed)
    pages = range(len(model.pages))
    trails = [[page] for page in dice.choices(pages, model.usage.share.tolist(), k=count)]
    for trail in trails:
        while len(trail) < STEPS:
            linked = [page for page in model.pages.links.row(trail[-1])[0].tolist() if page not in trail]
            trail.append(dice.choice(linked or pages))
    return trails
