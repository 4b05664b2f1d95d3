"""Keeps a model that is clearly worse than the live one from replacing it."""

from itertools import islice

import numpy as np

from recommender_app.catalogue.addresses import is_excluded
from recommender_app.conf import conf
from recommender_app.engine.data.sessions import Moment, Sessions, moments
from recommender_app.engine.evaluation.replay import is_hit
from recommender_app.engine.impressions import STEP_ROW
from recommender_app.engine.model import NOWHERE, Model
from recommender_app.engine.strategies import Rules
from recommender_app.jobs.rebuild.holding_out import is_held_out
from recommender_app.jobs.rebuild.shards import Plan
from recommender_app.models import State
from recommender_app.store import builds
from recommender_app.store.strategies import default_of, strategy_named
from recommender_app.store.views import as_sessions, as_table, counted_views
from recommender_app.words import words as _

MOMENTS = 1500
TOLERATED_LOSS = 0.2  # of the live model's hits
STANDARD_ERRORS = 3


def objection_to(new: Model, plan: Plan) -> str:
    """Why the model should not go live. Empty if it may."""
    live = _live_model()
    # Whatever its score, a live model must go if it would show a page that is excluded by now.
    if not live or has_excluded_pages(live):
        return ""
    if len(new.pages) < len(live.pages) / 2:
        return _(
            "it has %(new)s pages, and the live model has %(live)s", new=len(new.pages), live=len(live.pages)
        )
    newest = list(islice(moments(_unseen_sessions(plan, new), new.pages), MOMENTS))
    new_hits, live_hits = _hits(new, newest), _hits(live, [_in_terms_of(live, new, one) for one in newest])
    loss, disagreements = live_hits.sum() - new_hits.sum(), np.count_nonzero(live_hits != new_hits)
    if loss > max(TOLERATED_LOSS * live_hits.sum(), STANDARD_ERRORS * disagreements**0.5):
        return _(
            "on the newest sessions %(new)s of its boxes hold a page that the visitor went on "
            "to, against %(live)s for the live model",
            new=float(new_hits.mean()),
            live=float(live_hits.mean()),
        )
    return ""


def has_excluded_pages(model: Model) -> bool:
    return bool(conf().EXCLUDE) and any(
        is_excluded(model.pages.paths[page]) for page in range(len(model.pages))
    )


def _unseen_sessions(plan: Plan, new: Model) -> Sessions:
    """Those that neither model has learned from, newest first."""
    views = as_table(counted_views().filter(time__gt=plan.unseen_since, time__lte=plan.newest), STEP_ROW)
    held_out = views[is_held_out(views, plan.unseen_since)]
    return Sessions.newest_first([as_sessions(held_out, new.pages.index_by_id).for_replay(len(new.pages))])


def _live_model() -> Model | None:
    build = State.read().live
    try:
        return builds.load(build) if build else None
    except (ValueError, OSError):  # damaged, of another format or out of reach: the new model must replace it
        return None


def _hits(model: Model, moments: list[Moment]) -> np.ndarray:
    rules, strategy = Rules(np.zeros(len(model.pages), bool)), strategy_named(default_of(State.read()))
    return np.array([is_hit(strategy, model, rules, moment) for moment in moments], int)


def _in_terms_of(live: Model, new: Model, moment: Moment) -> Moment:
    trail, wanted = ([live.pages.index_of(new.pages.ids.item(page)) for page in pages] for pages in moment)
    return Moment([page for page in trail if page != NOWHERE] if trail[-1] != NOWHERE else [], wanted)
