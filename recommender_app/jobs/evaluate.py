"""The offline test: learn from the older sessions, and replay the newer ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice, product
from typing import Any

import numpy as np

from recommender_app.catalogue.patterns import matching
from recommender_app.engine.data.sessions import Past, Sessions
from recommender_app.engine.evaluation.classes import Classes
from recommender_app.engine.evaluation.measures import Scores
from recommender_app.engine.evaluation.missing_links import missing_links
from recommender_app.engine.evaluation.steps import Steps
from recommender_app.engine.model import MOST_TIPS, Model, Pages
from recommender_app.jobs.evaluation_table import as_table
from recommender_app.jobs.rebuild.build import Start, learn
from recommender_app.jobs.rebuild.reading import read_texts
from recommender_app.jobs.rebuild.shards import Plan, read_shard, sum_of_shards
from recommender_app.models import Evaluation
from recommender_app.progress import JobError, Progress, silent
from recommender_app.store.rules import StoredRules
from recommender_app.store.strategies import known_names, problem_with, strategy_named, usable
from recommender_app.words import words as _

TEST_SESSIONS = 4000
SWEEP_SESSIONS = 1000
FEWEST_TRAINING_SESSIONS = 100
FEWEST_TEST_SESSIONS = 50  # in which a tip could have helped
# Other, recommended and selected. Initial interest adds up to 1, so their scale matters as well.
SWEEP_DELTAS = [(1, 2, 3), (1, 0, 3), (1, 1, 1), (1, 4, 6), (0.01, 0.02, 0.03), (0.0001, 0.0002, 0.0003)]
SWEEP = [
    f"exploratory:selection={selection},delta_other={other},delta_recommended={shown},delta_selected={chosen}"
    for selection, (other, shown, chosen) in product(["spread", "greedy", "epsilon-greedy"], SWEEP_DELTAS)
]


def evaluate(
    progress: Progress = silent,
    strategies: Sequence[str] = (),
    sizes: Sequence[int] = (3,),
    share: float = 0.75,
    until: float | None = None,
    sessions: int | None = None,
    sweep: bool = False,
) -> str:
    """Stores an Evaluation. `until`, in seconds since 1970, overrules the `share` to learn from."""
    names = list(dict.fromkeys([*(strategies or known_names()), *(SWEEP if sweep else ())]))
    sessions = (SWEEP_SESSIONS if sweep else TEST_SESSIONS) if sessions is None else sessions
    _check(names, sizes, share, sessions)
    start = Start.read(holds_out=False)
    split = _split(start, share) if until is None else int(until * 1000) - 1
    result = _result(start, split, sessions, list(product(names, dict.fromkeys(sizes))), progress)
    return as_table(Evaluation.objects.create(result=result).result)


def _check(names: Sequence[str], sizes: Sequence[int], share: float, sessions: int) -> None:
    for problem in filter(None, map(problem_with, names)):
        raise JobError(problem)
    if not sizes or not all(1 <= size <= MOST_TIPS for size in sizes):
        raise JobError(_("A box has 1 to %(most)s tips.", most=MOST_TIPS))
    if not 0 < share < 1:
        raise JobError(_("The share of sessions to learn from must lie between 0 and 1, such as 0.75."))
    if sessions < 1:
        raise JobError(_("The number of sessions to replay must be 1 or more."))


def _split(start: Start, share: float) -> int:
    """The last moment of the training part. One shard is a fair sample of the sessions."""
    sessions = read_shard(start.plan, 0, start.catalogue.pages.index_by_id)[0]
    return int(np.quantile(sessions.start_times, share, method="lower")) if len(sessions) else 0


def _result(
    start: Start, split: int, most: int, entrants: list[tuple[str, int]], progress: Progress
) -> dict[str, Any]:
    pages = start.catalogue.pages
    steps = Steps(list(islice(_sessions_after(split, start.plan, pages), most)), pages)
    # Which pages are new is known only today.
    before = Start(start.version, replace(start.catalogue, newcomers=np.zeros(0, int)), Plan.make(split))
    total = sum_of_shards(before.plan, pages.index_by_id, progress)
    result: dict[str, Any] = {
        "split": datetime.fromtimestamp((split + 1) // 1000, UTC).isoformat(),
        "training_views": int(total.counts.movement.views.sum()),
        "test_sessions": len(steps.sessions),
        "test_steps": len(steps.session),
        "problem": _too_little(total.recent, steps),
        "classes": None,
        "rows": [],
        "missing_links": _advice(total.recent, pages),
    }
    if result["problem"]:
        return result
    model = learn(before, total, usable(name for name, _size in entrants), progress)
    del total  # on a large site, the counts take more memory than the model
    classes = Classes.of([pages.card(page).section for page in range(len(pages))], read_texts(pages))
    return result | {
        "classes": {"kind": classes.kind, "count": len(np.unique(classes.numbers))},
        "rows": _rows(steps, model, start.version, classes, entrants, progress),
    }


def _sessions_after(split: int, plan: Plan, pages: Pages) -> Iterator[Past]:
    """In the order of their ids, which is a random one."""
    for shard in range(plan.shards):
        sessions = read_shard(plan, shard, pages.index_by_id)[0]
        yield from sessions.for_replay(len(pages)).take(
            np.flatnonzero((sessions.start_times > split) & (np.diff(sessions.starts) > 1))
        )


def _too_little(training: Sessions, steps: Steps) -> str:
    counted = len(np.unique(steps.session[steps.could_help]))
    if len(training) >= FEWEST_TRAINING_SESSIONS and counted >= FEWEST_TEST_SESSIONS:
        return ""
    return (
        f"Too little data for a ranking: {len(training):,} sessions to learn from, and {counted:,} to "
        "test on in which a tip could have helped. "
        f"It takes {FEWEST_TRAINING_SESSIONS} and {FEWEST_TEST_SESSIONS}."
    )


def _advice(sessions: Sessions, pages: Pages) -> list[dict[str, Any]]:
    return [
        link._asdict()
        | {end: pages.paths[pages.index_of(getattr(link, end))] for end in ("source", "target")}
        for link in missing_links(sessions, pages)
    ]


def _rows(
    steps: Steps,
    model: Model,
    version: int,
    classes: Classes,
    entrants: list[tuple[str, int]],
    progress: Progress,
) -> list[dict[str, Any]]:
    """By box size, and then best first. Pushes and pins are left out: they would blur the comparison."""
    stored = StoredRules.read(version)._replace(pushes=(), pins=())
    rules = stored.applied_to(model.pages, lambda pattern: matching(pattern, model.pages.paths))

    def scores_of(number: int, name: str, size: int) -> Scores:
        def session_done(done: int) -> None:
            progress("Replaying", number * len(steps.sessions) + done, len(entrants) * len(steps.sessions))

        return Scores(
            steps, steps.replay(strategy_named(name), model, rules, size, session_done), model, classes
        )

    scores = {entrant: scores_of(number, *entrant) for number, entrant in enumerate(entrants)}
    rows: list[dict[str, Any]] = []
    best: dict[int, Scores] = {}
    for name, size in sorted(scores, key=lambda entrant: (entrant[1], -scores[entrant].hit.sum())):
        own = scores[name, size]
        behind = best.setdefault(size, own).lead_over(own)
        rows.append({"strategy": name, "size": size, "behind_best": behind, **own.by_part()})
    return rows
